//go:build linux

package stress

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hush/runner"
)

func TestTheWindowShowsTheLargestRequestsAndStaysInHand(t *testing.T) {
	const most = runner.MaxArguments - 16<<10
	fill := func(unit string) string { return strings.Repeat(unit, most/len(unit)) }
	variables, headers := args{}, args{}
	for i := range 7000 {
		variables[fmt.Sprint("LD_", i)], headers[fmt.Sprint("h", i)] = "x", ""
	}
	for name, with := range map[string]args{
		"many words":      {"command": "true", "args": slices.Repeat([]string{""}, most)},
		"escapes":         {"command": "true", "args": []string{fill("\x1b[2J\u202e\n")}, "why": strings.Repeat("\n.", runner.MaxWhy/2)},
		"wide characters": {"command": "true", "env": args{"A": fill("界👩\u200d💻 ")}},
		"many variables":  {"command": "true", "env": variables},
		"many headers":    {"url": "http://127.0.0.1:1/" + strings.Repeat("a/", 3000), "headers": headers},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, tool := newShop(t), "hush_run"
			if with["url"] != nil {
				tool = "hush_request" // it is denied, and so never sent
			}
			window := w.Start()
			call := w.MCP().Go(tool, with)
			window.See("1 request waiting").Press("4", "enter").See("with secrets?")
			pressFor(t, window, "v", "The whole request")
			window.Press("end", "esc").See("[n] deny")
			pressFor(t, window, "n", "Request denied")
			if reply := call.Wait(); !strings.HasPrefix(reply.Text, "denied") {
				t.Errorf("got %.200s", reply.Text)
			}
			if exit := window.Press("q").Wait(); exit != 0 {
				t.Errorf("exit %d", exit)
			}
		})
	}
}
