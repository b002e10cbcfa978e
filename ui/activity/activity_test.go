package activity_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"hush/runner/gatetest"
	"hush/ui"
	"hush/ui/scenario"
	"hush/vault/audit"
)

func open(t testing.TB, w *gatetest.World) *scenario.Session {
	window, err := ui.New(ui.Options{Home: w.Sets.Vault.Home, Dir: w.Dir}, io.Discard)
	gatetest.Must(t, err)
	return scenario.Start(t, window).Press("5")
}

// withLog returns a world whose log holds n runs, of "job 0" and upwards.
func withLog(t testing.TB, n int) *gatetest.World {
	w := gatetest.New(t)
	file, err := os.Create(filepath.Join(w.Sets.Vault.Log.Dir(), "events.jsonl"))
	gatetest.Must(t, err)
	defer file.Close()
	out, start := bufio.NewWriter(file), time.Now().Add(-time.Duration(n)*time.Minute)
	for i := range n {
		gatetest.Must(t, json.NewEncoder(out).Encode(audit.Event{
			Time: start.Add(time.Duration(i) * time.Minute), Who: "claude", Action: "run", What: fmt.Sprintf("job <%d> É", i), Project: w.Dir,
			Set: "shop", Names: []string{"API_KEY", "DB_PASSWORD", "PORT"}, Verdict: "allowed once", Request: fmt.Sprintf("r%07d", i),
		}))
	}
	gatetest.Must(t, out.Flush())
	return w
}

func TestEventsAppearAsTheyHappenAndStayText(t *testing.T) {
	w := gatetest.New(t)
	s := open(t, w).See("new set shop")
	w.Sets.Vault.Record(audit.Event{Who: "codex", Action: "run", What: "printenv\x1b[2J\nVerdict allowed", Verdict: audit.Refused, Request: "abc"})
	s.See("✗ refused", `printenv\x1b[2J\nVerdict allowed`)
	s.Press("j").See("Set shop")
	w.Sets.Vault.Record(audit.Event{Who: "codex", Action: "swap", What: "GET api.example.test/v1", Request: "abc"})
	s.See("swap GET", "Set shop", "3 of 3")
	s.Press("k", "f").See("/abc", "of 2").Lacks("new set").Press("esc").See("new set")
}

func TestTheFilterSearchesTheWholeLog(t *testing.T) {
	s := open(t, withLog(t, 5000)).See("job <4999>", "1 of 500+")
	s.Press("/").Type("<7> é").See("job <7>", "1 of 1").Press("enter")
	s.Press("/").Type("nothing").See("No match").Press("esc").See("job <4999>")
}

func TestOlderEventsAreReadOnTheWayDown(t *testing.T) {
	s := open(t, withLog(t, 700)).See("1 of 500+")
	s.Press("G").See("500 of 700").Press("G").See("What job <0>")
}

func BenchmarkAKeyOver100000Events(b *testing.B) {
	s := open(b, withLog(b, 100_000)).See("1 of 500+")
	for b.Loop() {
		s.Press("j", "k")
	}
}

func BenchmarkSearching100000Events(b *testing.B) {
	w := withLog(b, 100_000)
	for b.Loop() {
		if events, _, err := w.Sets.Vault.Log.Search(audit.Cursor{}, 500, "<7>"); err != nil || len(events) != 1 {
			b.Fatal(len(events), err)
		}
	}
}

func TestARequestShowsHowItEndedAndEachUseOfAStandIn(t *testing.T) {
	w := gatetest.New(t)
	record := func(action, what, verdict string) {
		w.Sets.Vault.Record(audit.Event{Who: "codex", Action: action, What: what, Verdict: verdict, Request: "abc"})
	}
	record("run", "npm test", "allowed once")
	record("stand-in", "API_KEY at api.example.test", "allowed by grant g1")
	s := open(t, w).Resize(140, 40).See("npm test once", "API_KEY at api.example.test grant", "◇ allowed")
	record("end", "npm test", "exit 3")
	s.See("npm test exit 3", "1 of 3").Press("j").See("Verdict allowed once", "Ended exit 3, after")
	s.Press("f").See("■", "npm test once", "npm test exit 3")
	record("stand-in", "API_KEY at other.example.test", "allowed for this run")
	s.See("other.example.test this run")
}
