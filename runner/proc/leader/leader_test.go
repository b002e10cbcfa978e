package leader

import (
	"bufio"
	"bytes"
	"os"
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

func TestACommandThatNobodyWatchesYetEndsWithHush(t *testing.T) {
	l, err := Spawn(nil)
	if err != nil {
		t.Fatal(err)
	}
	output, end, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	order := Order{Command: Command{Path: Shell, Args: []string{"sh", "-c", "sleep 20 & echo started; wait; echo outlived"}, Env: os.Environ()}, Umask: -1}
	if _, err := l.Start(order, map[int]uintptr{1: end.Fd()}, nil); err != nil {
		t.Fatal(err)
	}
	end.Close()
	lines := bufio.NewScanner(output)
	lines.Scan()
	l.Close() // as if hush had been killed
	if lines.Scan() {
		t.Errorf("the command said %q", lines.Text())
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
