package audit

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if home := os.Getenv("TEST_HOME"); home != "" {
		log := Open(home)
		log.maxSize = 64 << 10
		for i := range 200 {
			if err := log.Append(Event{PID: os.Getpid(), What: strconv.Itoa(i)}); err != nil {
				panic(err)
			}
		}
		return
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func whats(events []Event) (list []string) {
	for _, event := range events {
		list = append(list, event.What)
	}
	return list
}

func fill(t testing.TB, log *Log, from, to int) (added []string) {
	t.Helper()
	for i := from; i < to; i++ {
		event := Event{Who: "agent", Action: "run", What: strconv.Itoa(i), Project: "/home/me/shop", Names: []string{"API_KEY", "DATABASE_URL"}, Verdict: "once"}
		if i%7 == 0 {
			event.Verdict = Denied
		}
		check(t, log.Append(event))
		added = append(added, event.What)
	}
	return added
}

func TestTailAcrossBlocksAndFiles(t *testing.T) {
	log := Open(t.TempDir())
	log.maxSize = blockSize * 3 / 2
	if events, err := readAll(log); err != nil || len(events) != 0 {
		t.Fatal(events, err)
	}
	all := fill(t, log, 0, 6000)
	for _, n := range []int{0, 1, 2500, 6000, 9000} {
		events, _, err := log.Tail(n)
		if want := all[max(0, len(all)-n):]; err != nil || !slices.Equal(whats(events), want) {
			t.Errorf("Tail(%d): %d events, %v", n, len(events), err)
		}
	}
	if info, _ := os.Stat(log.path(done, 0)); info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestFollowThroughRotation(t *testing.T) {
	log := Open(t.TempDir())
	log.maxSize = 2000
	var cursor Cursor
	for round := range 100 {
		want := fill(t, log, round*100, round*100+round%30)
		events, next, err := log.Search(cursor, All, "")
		if err != nil || !slices.Equal(whats(events), want) {
			t.Fatalf("round %d: got %q, want %q, %v", round, whats(events), want, err)
		}
		cursor = next
	}
}

func TestRefusalsCannotFlushHistory(t *testing.T) {
	log := Open(t.TempDir())
	log.maxSize = 2000
	check(t, log.Append(Event{What: "deploy", Verdict: "once"}))
	for range 1000 {
		check(t, log.Append(Event{What: "printenv", Verdict: Refused + " by policy"}))
	}
	events, err := readAll(log)
	if err != nil || events[0].What != "deploy" || len(events) > 200 {
		t.Errorf("%d events, the first %+v, %v", len(events), events[0], err)
	}
}

func TestTornAndUnfinishedLines(t *testing.T) {
	log := Open(t.TempDir())
	fill(t, log, 1, 2)
	file, err := os.OpenFile(log.path(done, 0), os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer file.Close()
	fmt.Fprint(file, strings.Repeat("\x00", 3*blockSize)+"\n{}\n"+`{"time":"2020-01-01T00:00:00Z",`)
	events, cursor, err := log.Tail(10)
	if err != nil || len(events) != 1 {
		t.Fatal(events, err)
	}
	fmt.Fprint(file, `"what":"late"}`+"\n"+`{"time":"20`)
	fill(t, log, 2, 3)
	if events, _, err = log.Search(cursor, All, ""); err != nil || !slices.Equal(whats(events), []string{"late", "2"}) {
		t.Error(events, err)
	}
}

func TestFieldsAreCapped(t *testing.T) {
	log := Open(t.TempDir())
	long := strings.Repeat("é\n", 1<<18)
	names := slices.Repeat([]string{"NAME"}, 1000)
	check(t, log.Append(Event{Who: long, What: long, Detail: long, Names: names}))
	data, err := os.ReadFile(log.path(done, 0))
	if err != nil || len(data) > 8<<10 || strings.Count(string(data), "\n") != 1 || !strings.Contains(string(data), "(900 more)") || names[maxNames] != "NAME" {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestProcessesLoseNothing(t *testing.T) {
	home := t.TempDir()
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			cmd := exec.Command(os.Args[0])
			cmd.Env = []string{"TEST_HOME=" + home}
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	wg.Wait()
	if events, err := readAll(Open(home)); err != nil || len(events) != 16*200 {
		t.Errorf("%d events, %v", len(events), err)
	}
}

func BenchmarkAppend(b *testing.B) {
	log := Open(b.TempDir())
	for b.Loop() {
		fill(b, log, 1, 2)
	}
}

func BenchmarkTailOf100000(b *testing.B) {
	log := Open(b.TempDir())
	fill(b, log, 0, 100_000)
	for _, n := range []int{500, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				_, _, err := log.Tail(n)
				check(b, err)
			}
		})
	}
}

func TestEachGivesTheLastEventsOfBothStreamsInOrder(t *testing.T) {
	log := Open(t.TempDir())
	log.maxSize = 300 << 10
	const total = 10_500
	for i := range total {
		event := Event{Time: time.Unix(int64(i+1), 0), PID: i, Verdict: []string{"", "", Denied}[i%3]}
		if err := log.Append(event); err != nil {
			t.Fatal(err)
		}
	}
	for _, n := range []int{3, 10_001, 20_000, All} {
		next := max(total-n, 0)
		err := log.Each(n, func(event Event) error {
			if event.PID != next {
				return fmt.Errorf("got event %d, want %d", event.PID, next)
			}
			next++
			return nil
		})
		if err != nil || next != total {
			t.Errorf("the last %d end at %d: %v", n, next, err)
		}
	}
}

func readAll(log *Log) (events []Event, err error) {
	err = log.Each(All, func(event Event) error {
		events = append(events, event)
		return nil
	})
	return events, err
}
