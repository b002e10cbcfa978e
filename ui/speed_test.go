package ui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"hush/sets"
	"hush/vault"
	"hush/vault/audit"
	"hush/vault/secret"
)

// crowded returns a vault of 10,000 secrets, all in use in one of its 200
// projects, with 100,000 lines of log.
func crowded(b *testing.B) *person {
	p := newPerson(b, "admin")
	var all []*vault.Set
	for i := range 200 {
		dir := filepath.Join(p.dir, "..", fmt.Sprint("project-", i))
		check(b, os.Mkdir(dir, 0o700))
		values := make([]sets.New, 50)
		for j := range values {
			values[j] = sets.New{Name: fmt.Sprintf("SERVICE_%d_TOKEN_%d", j, i), Value: secret.New(sets.Generate())}
		}
		all = append(all, must(p.Add(sets.Target{Project: must(p.Project(dir))}, values...)).Set)
	}
	_, _, err := p.Use(p.project(), false, all)
	check(b, err)
	for i := range 100_000 {
		p.Vault.Record(audit.Event{Who: "agent", Action: "run", What: fmt.Sprint("npm test ", i), Names: []string{"SERVICE_1_TOKEN_1"}, Verdict: "once"})
	}
	return p
}

func BenchmarkCrowdedWindow(b *testing.B) {
	p := crowded(b)
	b.Run("first frame", func(b *testing.B) {
		for b.Loop() {
			p.t = b
			p.open().Close()
		}
	})
	for _, keys := range [][]string{{"1", "j"}, {"2", "j", "k"}, {"3", "j", "k"}, {"1", "/", "7", "esc"}} {
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			p.t = b
			s := p.open().Resize(200, 50).See("of 10000")
			for b.Loop() {
				s.Press(keys...)
			}
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapInuse)/1e6, "heap-MB")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(keys)), "ms/key")
		})
	}
}
