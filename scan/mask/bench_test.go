package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// benchSecrets have the shapes of those in .ci/bench.py.
func benchSecrets(count int) []Secret {
	rng := rand.New(rand.NewPCG(1, 2))
	secrets := make([]Secret, count)
	for i := range secrets {
		value := []string{
			"sk_test_FAKE" + randomText(rng, alphanumeric, 24), "ghp_FAKE" + randomText(rng, alphanumeric, 32),
			hex.EncodeToString(randomBytes(rng, 20)), base64.StdEncoding.EncodeToString(randomBytes(rng, 32)),
			"postgres://app:" + randomText(rng, alphanumeric, 20) + "@db.example.com/app", randomText(rng, alphanumeric, 12),
		}[i%6]
		secrets[i] = Secret{Name: fmt.Sprint("KEY_", i), Value: value}
	}
	return secrets
}

var benchInputs = []struct {
	name string
	line func(rng *rand.Rand, secret string) string
}{
	{"log", func(rng *rand.Rand, _ string) string {
		return fmt.Sprintf("2026-01-02T10:%02d:%02dZ INFO request id=%016x path=/api/v1/%s status=200 took=%dms\n",
			rng.IntN(60), rng.IntN(60), rng.Uint64(), randomText(rng, alphanumeric[:26], 3+rng.IntN(20)), rng.IntN(900))
	}},
	{"json", func(rng *rand.Rand, _ string) string {
		return fmt.Sprintf(`{"level":"info","id":%d,"msg":"user \"%s\" signed in","url":"https://example.com/a?b=%d&c=d%%20e"}`+"\n",
			rng.Uint32(), randomText(rng, alphanumeric, 3+rng.IntN(20)), rng.IntN(9000))
	}},
	{"transcript", func(rng *rand.Rand, _ string) string {
		code := fmt.Sprintf("func %s() error {\n\treturn fmt.Errorf(\"cannot open the file: %%w\", err)\n}\n\n// The caller closes it when the work is done.\n",
			randomText(rng, alphanumeric, 3+rng.IntN(20)))
		return fmt.Sprintf(`{"type":"tool_result","id":"%016x","content":%s}`+"\n", rng.Uint64(), quoteJSON(strings.Repeat(code, 1+rng.IntN(9))))
	}},
	{"base64", func(rng *rand.Rand, _ string) string {
		return base64.StdEncoding.EncodeToString(randomBytes(rng, 57)) + "\n"
	}},
	{"binary", func(rng *rand.Rand, _ string) string { return string(randomBytes(rng, 512)) }},
	{"zeros", func(*rand.Rand, string) string { return string(make([]byte, 512)) }},
	{"colour", func(rng *rand.Rand, _ string) string {
		return fmt.Sprintf("\x1b[2m10:%02d\x1b[0m \x1b[32mINFO\x1b[0m compiled module \x1b[1m%s\x1b[0m in %dms with no warnings\n",
			rng.IntN(60), randomText(rng, alphanumeric, 3+rng.IntN(20)), rng.IntN(900))
	}},
	{"near-misses", func(rng *rand.Rand, secret string) string { return secret[:11] + "~ " }},
	{"secrets", func(rng *rand.Rand, secret string) string {
		return fmt.Sprintf("request %d was signed with %s and accepted\n", rng.Uint32(), secret)
	}},
}

func benchStreams(b *testing.B, run func(b *testing.B, secrets []Secret, text []byte)) {
	for _, input := range benchInputs {
		for _, count := range []int{20, 1000} {
			b.Run(fmt.Sprint(input.name, "/", count), func(b *testing.B) {
				secrets, rng := benchSecrets(count), rand.New(rand.NewPCG(3, 4))
				var text []byte
				for len(text) < 4<<20 {
					text = append(text, input.line(rng, secrets[rng.IntN(count)].Value)...)
				}
				b.SetBytes(int64(len(text)))
				run(b, secrets, text)
			})
		}
	}
}

func BenchmarkWriter(b *testing.B) {
	benchStreams(b, func(b *testing.B, secrets []Secret, text []byte) {
		w := New(secrets).NewWriter(io.Discard)
		defer w.Close()
		for b.Loop() {
			_, _ = w.Write(text)
		}
	})
}

func BenchmarkFinder(b *testing.B) {
	benchStreams(b, func(b *testing.B, secrets []Secret, text []byte) {
		f := NewFinder(secrets)
		for b.Loop() {
			_ = f.Find(bytes.NewReader(text), func(string, int) {})
		}
	})
}

func BenchmarkFindInSmallFile(b *testing.B) {
	f, text := NewFinder(benchSecrets(1000)), bytes.Repeat([]byte("\tif err != nil {\n\t\treturn err\n\t}\n"), 30)
	b.ReportAllocs()
	for b.Loop() {
		_ = f.Find(bytes.NewReader(text), func(string, int) {})
	}
}

func BenchmarkFullIndex(b *testing.B) {
	for _, count := range []int{20, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			secrets := benchSecrets(count)
			b.ReportAllocs()
			for b.Loop() {
				New(secrets).full()
			}
		})
	}
}

func BenchmarkFirstLine(b *testing.B) {
	for _, count := range []int{20, 1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			secrets := benchSecrets(count)
			b.ReportAllocs()
			for b.Loop() {
				New(secrets).Mask([]byte("hello\n"))
			}
		})
	}
}
