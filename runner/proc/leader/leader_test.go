package leader

import (
	"bytes"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hush/runner/sandbox/confine"
)

func TestAnOrderArrivesWhole(t *testing.T) {
	sent := Order{
		Command: Command{Path: "/bin/\xff", Dir: "/", Args: []string{"", "a b"}, Env: []string{"A=" + strings.Repeat("\n", 1<<20)}},
		Umask:   -1, Foreground: true, numbers: []int{0, 63, terminal},
		Sandbox: &confine.Plan{
			Stage: "/stage", Mounts: []confine.Mount{{Kind: confine.Replace, Path: "/file", Content: "\x00"}},
			UIDs: []confine.Range{{Count: 1<<32 - 1}}, GIDs: []confine.Range{{First: 1000, Count: 1}}, SetGroups: true, AbstractSockets: true,
		},
	}
	var link bytes.Buffer
	var got Order
	if send(&link, &sent) != nil || receive(&link, &got) != nil || !reflect.DeepEqual(got, sent) {
		t.Error("the order changed")
	}
}

func TestALeaderStartsBeforeOtherPackages(t *testing.T) {
	dependencies := func(packages ...string) []string {
		listed, err := exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(listed))
	}
	early := dependencies("os", "os/signal", "strconv")
	for _, path := range dependencies(".") {
		if !strings.HasPrefix(path, "hush/") && !slices.Contains(early, path) {
			t.Errorf("%s would delay every leader", path)
		}
	}
}
