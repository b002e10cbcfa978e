package agent_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"hush/ui/hushtest"
)

func TestRefusalsNameNoCommandForTheAgentToRun(t *testing.T) {
	w := newShop(t)
	openWindow(t, w)
	bound, unbound, empty := w.MCP(), w.In("../other").MCP(), hushtest.New(t).MCP()
	theirs := regexp.MustCompile("the person('s| can[^`]*) `hush [^`]*`")
	command := regexp.MustCompile("`hush| --[a-z]")
	api := httptest.NewServer(http.NotFoundHandler())
	defer api.Close()
	for _, call := range []struct {
		client *hushtest.Client
		tool   string
		with   args
		want   string
	}{
		{bound, "hush_run", args{"command": "printenv"}, "hush_list_secrets"},
		{bound, "hush_run", args{"command": "sh"}, "run a script"},
		{bound, "hush_run", args{"command": "A=1"}, `argument "env"`},
		{bound, "hush_run", args{"command": "true", "only": []string{"NO_SUCH.NAME"}}, "hush_add_secret"},
		{bound, "hush_run", args{"command": "true", "sets": []string{"nope"}}, "shop"},
		{bound, "hush_request", args{"url": api.URL, "headers": args{"Authorization": "Bearer $NOPE"}}, "hush_list_secrets"},
		{bound, "hush_request", args{"url": strings.Replace(api.URL, "//", "//name:FAKE@", 1)}, `"user" (name:$PASSWORD)`},
		{unbound, "hush_run", args{"command": "true"}, "name a set"},
		{unbound, "hush_list_secrets", nil, "name a set"},
		{empty, "hush_describe_secret", args{"key": "A"}, "hush_add_secret"},
		{empty, "hush_list_secrets", args{"set": "nope"}, "hush_add_secret"},
	} {
		text := call.client.Call(call.tool, call.with).Text
		if !strings.Contains(text, call.want) || command.MatchString(theirs.ReplaceAllString(text, "")) {
			t.Errorf("%s %v: want %q and no command, got:\n%s", call.tool, call.with, call.want, text)
		}
	}
}
