package jobs

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestOutputKeepsBothEndsAndCountsTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gap := regexp.MustCompile(`\n\[\.\.\. (\d+) bytes dropped \.\.\.\]\n`)
	for range 300 {
		var all strings.Builder
		for size := random.IntN(6 * MaxText); all.Len() < size; {
			fmt.Fprint(&all, random.IntN(1000), []string{"é", "€", "😀", " "}[random.IntN(4)])
		}
		var output Output
		for rest := all.String(); rest != ""; {
			n := min(len(rest), 1+random.IntN(1<<random.IntN(16)))
			_, _ = output.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		limit := 200 + random.IntN(MaxText-200)
		text := output.Text(limit)
		if len(text) > limit || len(output.head)+len(output.tail) > 3*MaxText {
			t.Fatalf("%d bytes of text for a limit of %d, and %d kept", len(text), limit, len(output.head)+len(output.tail))
		}
		if all.Len() <= limit {
			if text != all.String() {
				t.Fatal("output that fits was changed")
			}
			continue
		}
		ends := gap.Split(text, 2)
		dropped, _ := strconv.Atoi(gap.FindStringSubmatch(text)[1])
		if !strings.HasPrefix(all.String(), ends[0]) || !strings.HasSuffix(all.String(), ends[1]) || len(ends[0])+dropped+len(ends[1]) != all.Len() {
			t.Fatalf("of %d bytes: %q", all.Len(), text)
		}
	}
}

func TestBinaryOutputStaysWithinTheLimit(t *testing.T) {
	for _, size := range []int{2000, 4000, 100_000} {
		var output Output
		_, _ = output.Write([]byte(strings.Repeat("a\xff", size)))
		if text := output.Text(MaxText); len(text) > MaxText || len(text) < MaxText/2 || !utf8.ValidString(text) {
			t.Errorf("%d bytes for %d", len(text), size)
		}
	}
}

func TestErrorLinesOutliveTheMiddle(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const failure = "FAIL src/cart.test.ts > adds tax\n"
	for range 300 {
		lines := 300 + random.IntN(3000)
		at := random.IntN(lines)
		all := strings.Repeat(" ✓ retries a job that failed\n", at) + failure + strings.Repeat("--- PASS: TestErrors (0.00s)\n", lines-at)
		var output Output
		for all != "" {
			n := min(len(all), 1+random.IntN(1<<random.IntN(17)))
			_, _ = output.Write([]byte(all[:n]))
			all = all[n:]
		}
		if text := output.Text(MaxText); strings.Count(text, failure) != 1 || len(text) > MaxText {
			t.Fatalf("line %d of %d: %s", at, lines, text)
		}
	}
}
