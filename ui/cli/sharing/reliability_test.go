package sharing

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"hush/sets"
	"hush/ui/hushtest"
	"hush/vault/identity"
)

func walk(t *testing.T, dir string, visit func(path string, info fs.FileInfo)) {
	t.Helper()
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			visit(path, info)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// files returns every file below dirs, but for the audit log.
func files(t *testing.T, dirs ...string) map[string]string {
	found := map[string]string{}
	for _, dir := range dirs {
		walk(t, dir, func(path string, info fs.FileInfo) {
			if data, _ := os.ReadFile(path); info.Mode().IsRegular() && !strings.Contains(path, "/audit/") {
				found[path] = string(data)
			}
		})
	}
	return found
}

func ownerOnly(t *testing.T, home string) {
	t.Helper()
	walk(t, home, func(path string, info fs.FileInfo) {
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	})
}

// limited runs hush after a line of shell, such as a ulimit.
func (p person) limited(stdin, limit string, args ...string) hushtest.Result {
	return p.Stdin(stdin).Exec("sh", append([]string{"-c", limit + `; exec hush "$@"`, "sh"}, args...)...)
}

// values opens every set, as a later command would.
func (p person) values() map[string]string {
	p.t.Helper()
	m := sets.Open(p.HushHome())
	project, errProject := m.Project(p.Dir)
	entries, closed, err := m.Everything(project)
	if err = errors.Join(errProject, err); err != nil || len(closed) > 0 {
		p.t.Fatalf("%d sets do not open: %v", len(closed), err)
	}
	values := map[string]string{}
	for _, entry := range entries {
		values[entry.Name] = entry.Value.Reveal()
	}
	return values
}

func TestSixteenWritersLoseNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		person
		flags []string
	}{
		"no key and no set": {newPerson(t), nil},
		"a new named set":   {newPerson(t), []string{"--set", "shop"}},
		"a shared set":      {newTeam(t, "X_0=FAKE-0"), []string{"--set", "shop"}},
	} {
		want := map[string]string{}
		var group sync.WaitGroup
		for i := range 16 {
			secret, value := fmt.Sprint("X_", i), fmt.Sprint("FAKE-value-", i)
			want[secret] = value
			group.Go(func() {
				if r := c.limited(value, "umask 0", append([]string{"add", secret}, c.flags...)...); r.Exit != 0 {
					t.Errorf("%s: %s", name, r.Stderr)
				}
			})
		}
		group.Wait()
		if got, listed := c.values(), c.Must("sets").Stdout; !maps.Equal(got, want) || strings.Count(listed, "\n") != 1 {
			t.Errorf("%s: got %v in\n%s", name, got, listed)
		}
		ownerOnly(t, c.HushHome())
	}
}

func TestAKilledWriterLeavesTheOldFileOrTheNew(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("k3Jd9Qw2", 25_000) // one repeated letter would be skipped as a placeholder
	env := func(round int) string { return fmt.Sprintf("X_A=FAKE-%d-%s\nX_B=FAKE-%[1]d-%[2]s", round, padding) }
	p := newTeam(t, env(0))
	start := func(round int) (wait func() error, kill func() error) {
		cmd := p.Command("hush", "import", "-", "--replace", "--set", "shop")
		cmd.Stdin = strings.NewReader(env(round))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		return cmd.Wait, cmd.Process.Kill
	}
	// The delay homes in on the moment of the write, however slow the machine is.
	delay := 10 * time.Millisecond
	for round, written := 1, 0; written < 15; round++ {
		if delay > 10*time.Second {
			t.Fatal("the import writes nothing, even when it is left to finish")
		}
		before := p.values()
		wait, kill := start(round)
		time.Sleep(delay)
		_, _ = kill(), wait()
		switch after := p.values(); {
		case maps.Equal(after, before):
			delay += delay / 4
		case after["X_A"] == fmt.Sprint("FAKE-", round, "-", padding) && after["X_B"] == after["X_A"]:
			delay -= delay / 4
			written++
		default:
			t.Fatalf("round %d left neither the old values nor the new", round)
		}
	}
	p.Stdin(env(99)).Must("import", "-", "--replace", "--set", "shop")
	for path, content := range files(t, p.Home, p.Path(".hush")) {
		if strings.Contains(path, "-tmp-") && content != "" {
			t.Errorf("%s was left", path)
		}
	}
}

func TestFaultsChangeNothing(t *testing.T) {
	t.Parallel()
	library := newPerson(t)
	library.Stdin("X_A=FAKE-alpha").Must("import", "-")
	stranger, err := identity.Generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, p := range map[string]person{filepath.Join(library.HushHome(), "sets", "shop.hush"): library, setFile: newTeam(t, "X_A=FAKE-alpha")} {
		unchanged := func(why string, run func() hushtest.Result) {
			t.Helper()
			before := files(t, p.Home, p.Dir)
			if p.fails(run(), why); !maps.Equal(before, files(t, p.Home, p.Dir)) {
				t.Errorf("%s: a file changed", why)
			}
		}
		add := []string{"add", "X_A", "--set", "shop"}
		big := "FAKE-" + strings.Repeat("x", 50_000)
		// With no room at all the history fails, and with a little the set's own file.
		for _, limit := range []string{"ulimit -f 0", "ulimit -f 16"} {
			unchanged("the disk has room", func() hushtest.Result { return p.limited(big, limit, add...) })
			unchanged("the disk has room", func() hushtest.Result { return p.In("../new").Stdin(big).Exec("sh", "-c", limit+"; exec hush add X_B") })
		}
		unchanged("not a member", func() hushtest.Result { return p.With("HUSH_IDENTITY=" + stranger.Secret()).Stdin(big).Run(add...) })
		unchanged("HUSH_IDENTITY", func() hushtest.Result { return p.With("HUSH_IDENTITY=FAKE-no-key").Stdin(big).Run(add...) })
		unchanged("line 2", func() hushtest.Result {
			return p.Stdin("X_B=FAKE-b\nX_C=\"FAKE-open\n").Run("import", "-", "--set", "shop")
		})

		good := p.Read(path)
		for _, damaged := range []string{"", good[:len(good)/2], good[:len(good)-5] + "\n", good + "X_B=FAKE-pasted\n", strings.Repeat("\x00", len(good))} {
			p.Write(path, damaged)
			unchanged("damaged", func() hushtest.Result { return p.Stdin(big).Run(add...) })
			unchanged("damaged", func() hushtest.Result { return p.Run("run", "--", "echo", "ran") })
		}
	}
}
