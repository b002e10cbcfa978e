package vault_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault"
	"hush/vault/keystore"
	"hush/vault/setfile"
)

// withoutDriver makes the next git command merge as a clone does in which hush has never run.
func (m *machine) withoutDriver() *machine {
	m.ok(os.RemoveAll(filepath.Join(m.repo.Dir, ".git", "info")))
	return m
}

// step commits one change, and returns the commit. An empty value deletes the name.
func (m *machine) step(name, value string) string {
	if value == "" {
		m.remove(name)
	} else {
		m.put(name, value)
	}
	m.commit()
	return strings.TrimSpace(m.git("rev-parse", "HEAD"))
}

func TestRevertAndCherryPickTouchOnlyTheirOwnName(t *testing.T) {
	t.Parallel()
	for what, c := range map[string]struct {
		first, second [2]string
		want          values
		needsDriver   bool
	}{
		"an edit":                  {[2]string{"A", "FAKE-bad"}, [2]string{"B", "FAKE-b2"}, values{"A": "FAKE-a", "B": "FAKE-b2"}, false},
		"a deletion":               {[2]string{"B", ""}, [2]string{"A", "FAKE-a2"}, values{"A": "FAKE-a2", "B": "FAKE-b"}, false},
		"an edit, then a new name": {[2]string{"A", "FAKE-bad"}, [2]string{"AA", "FAKE-aa"}, values{"A": "FAKE-a", "AA": "FAKE-aa", "B": "FAKE-b"}, false},
		"a new name, then an edit": {[2]string{"AA", "FAKE-bad"}, [2]string{"B", "FAKE-b2"}, values{"A": "FAKE-a", "B": "FAKE-b2"}, false},
		"two new names":            {[2]string{"C", "FAKE-bad"}, [2]string{"D", "FAKE-d"}, values{"A": "FAKE-a", "B": "FAKE-b", "D": "FAKE-d"}, true},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			m := team(t, values{"A": "FAKE-a", "B": "FAKE-b"})
			first, second := m.step(c.first[0], c.first[1]), m.step(c.second[0], c.second[1])
			for _, driver := range []bool{true, false} {
				for start, command := range map[string][]string{second: {"revert", "--no-edit", first}, first + "~": {"cherry-pick", second}} {
					m.git("reset", "-q", "--hard", start)
					if !driver {
						m.withoutDriver()
					}
					_, err := m.tryGit(command...)
					if stopped := err != nil; stopped != (c.needsDriver && !driver) {
						t.Fatalf("git %s with driver %v: %v", command[0], driver, err)
					} else if stopped {
						m.refuses("merge conflict")
						m.settleAs(c.want)
					}
					m.has(c.want)
				}
			}
		})
	}
}

// settleAs ends each conflict with the wanted value, as the window would.
func (m *machine) settleAs(want values) {
	m.t.Helper()
	for _, conflict := range m.set().Conflicts {
		if value, ok := want[conflict.Name]; ok {
			m.pick(conflict, value)
		} else {
			m.ok(m.Pick(m.set(), conflict, nil))
		}
	}
}

// stops runs a git command that the driver must stop.
func (m *machine) stops(args ...string) {
	m.t.Helper()
	if out, err := m.tryGit(args...); err == nil || !strings.Contains(out, "then `git add` the file") || strings.Contains(m.file(), "<<<<<<<") {
		m.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func TestRevertOfWhatHasChangedSinceStops(t *testing.T) {
	t.Parallel()
	m := team(t, values{"A": "FAKE-a"})
	m.ok(second(m.AddCI("ci", m.set())))
	m.commit()
	edited, added := m.step("A", "FAKE-bad"), m.step("B", "FAKE-bad")
	m.step("B", "FAKE-b")
	m.stops("revert", "--no-edit", added)
	conflict := m.conflict(vault.Versions, "B")
	m.ok(m.Pick(m.set(), conflict, &conflict.Choices[0]))
	m.expel("ci")
	m.commit()
	m.stops("revert", "--no-edit", edited)
	m.pick(m.conflict(vault.RetiredKey, "A"), "FAKE-a")
	m.has(values{"A": "FAKE-a"})
}

func TestATeammateIsOfferedARevert(t *testing.T) {
	t.Parallel()
	want := values{"A": "FAKE-a", "API_URL": "https://good.example.com"}
	lead := team(t, want)
	mate := lead.invite("teammate")
	lead.edit(put(values{"A": "FAKE-bad", "NEW": "FAKE-bad", "API_URL": "https://bad.example.com"}))
	mate.pull(lead)
	mate.ok(mate.AcceptHeld(mate.set(), mate.set().Held[0]))
	lead.git("revert", "--no-edit", "HEAD")
	mate.pull(lead)
	for _, m := range []*machine{lead, mate} {
		m.notices("for A, API_URL, NEW; after a revert, accept it")
		m.has(want)
		m.ok(m.AcceptRevert(m.set()))
		m.notices()
		m.has(want)
	}
}

func TestTheSameValueOnTwoBranchesIsNoConflict(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-0"})
	mate := lead.invite("teammate")
	lead.ok(lead.Keys.MoveToPassphrase("FAKE passphrase"))
	lead.Keys.Prompt = func(keystore.Question) (string, error) { return "FAKE passphrase", nil }
	both := func(ours, theirs string) {
		lead.put("A", ours)
		mate.put("A", theirs)
		lead.pull(mate)
		mate.pull(lead)
		lead.Keys.Forget()
	}
	both("FAKE-1", "FAKE-1")
	for _, m := range []*machine{lead, mate} {
		m.has(values{"A": "FAKE-1"})
		m.notices()
	}
	_, err := mate.Delete(mate.set())
	mate.ok(err)
	deleted, err := mate.DeletedSets()
	mate.ok(err)
	mate.ok(second(mate.RestoreSet(deleted[0])))
	mate.git("checkout", "--", ".")

	// With the key locked, two values of one length look alike until they are opened.
	both("FAKE-2", "FAKE-3")
	lead.refuses("A was changed on two branches")
}

func TestTwoSetsOfOneNameAreTakenApart(t *testing.T) {
	t.Parallel()
	for _, driver := range []bool{true, false} {
		lead := team(t, values{"A": "FAKE-lead", "B": "FAKE-b"})
		mate := lead.invite("teammate")
		other := team(t, values{"A": "FAKE-other", "C": "FAKE-c"})
		other.ok(other.AddMember("teammate", mate.key(), other.set()))
		other.commit()
		if !driver {
			lead.withoutDriver()
		}
		_, _ = lead.tryGit("pull", "--no-rebase", "--no-edit", "--allow-unrelated-histories", other.repo.Dir, "HEAD")
		if lead.refuses("hush sets rename shop"); !errors.Is(lead.set().Err, vault.ErrTwoSets) {
			t.Fatal(lead.set().Err)
		}
		lead.ok(lead.Rename(lead.set(), "store"))
		other.pull(lead)
		mate.pull(lead)
		other.has(values{"A": "FAKE-other", "C": "FAKE-c"})
		mate.has(values{"A": "FAKE-other", "C": "FAKE-c"})
		for _, m := range []*machine{lead, mate} {
			m.hasIn(m.ProjectSet(m.repo, "store"), values{"A": "FAKE-lead", "B": "FAKE-b"})
		}
	}
}

func TestFormat1IsUpgradedOnlyWhenWritten(t *testing.T) {
	t.Parallel()
	m := vectorReader(t)
	m.write(vector(t, "v1/files/one-member.hush"))
	attributes := filepath.Join(m.repo.Dir, ".hush", ".gitattributes")
	m.ok(os.WriteFile(attributes, []byte("sets/*.hush merge=union text eol=lf\n"), 0o600))
	m.git("init", "-q", "--template=")
	m.ok(second(m.Trust(m.set())))
	want, err := m.read(m.set())
	m.ok(err)
	same(t, []string{m.file()}, vector(t, "v1/files/one-member.hush"))
	m.commit()

	upgrade := m.step("API_KEY", "FAKE-bad")
	if !strings.HasPrefix(m.file(), "@hush 2\n") || strings.Contains(m.files(attributes)[attributes], "union") {
		t.Fatal("the write upgraded nothing")
	}
	want["EMPTY"] = "FAKE-filled"
	m.step("EMPTY", want["EMPTY"])
	m.git("revert", "--no-edit", upgrade)
	m.has(want)
}

func TestGitMergesAsTextWhenHushHasGone(t *testing.T) {
	t.Parallel()
	m := team(t, values{"A": "FAKE-a", "B": "FAKE-b"})
	bad := m.step("A", "FAKE-bad")
	m.step("B", "FAKE-b2")
	m.git("config", "merge.hush.driver", strings.Replace(m.git("config", "merge.hush.driver"), "'/", "'/gone/", 1))
	m.git("revert", "--no-edit", bad)
	m.has(values{"A": "FAKE-a", "B": "FAKE-b2"})
}

// model returns the values that git has merged as plain text, one file for each
// name, which it also holds so that git sees no renames. Of a file in conflict it keeps the last value.
func (m *machine) model() (want values, conflicts []string) {
	want = values{}
	for path, text := range m.files(filepath.Join(m.repo.Dir, "model")) {
		for word := range strings.FieldsSeq(text) {
			if strings.HasPrefix(word, "FAKE") {
				want[filepath.Base(path)] = word
			}
		}
		if value, ok := want[filepath.Base(path)]; ok {
			m.ok(os.WriteFile(path, []byte(value+" "+filepath.Base(path)+"\n"), 0o600))
		}
	}
	for path := range strings.FieldsSeq(m.git("diff", "--name-only", "--diff-filter=U", "model")) {
		conflicts = append(conflicts, filepath.Base(path))
	}
	return want, conflicts
}

var seeds = flag.Uint64("seeds", 3, "how many random git histories to try")

// Two people edit, merge, rebase, revert and cherry-pick at random. After each
// step the set gives what the model has, or asks; and where git asks about the
// model, it asks. Every third seed merges as text, without the driver.
func TestRandomGitHistoriesMatchAPlainTextModel(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 3))
			lead := team(t, nil)
			lead.ok(os.Mkdir(filepath.Join(lead.repo.Dir, "model"), 0o700))
			lead.ok(os.WriteFile(filepath.Join(lead.repo.Dir, "model", ".keep"), nil, 0o600))
			people := []*machine{lead, lead.invite("teammate")}
			var commits []string
			for step := range 30 {
				side := random.IntN(2)
				m, other := people[side], people[1-side]
				choice := random.IntN(10)
				if choice < 5 || len(commits) == 0 {
					name, value := fmt.Sprint("K", random.IntN(6)), fmt.Sprint("FAKE-", random.IntN(9))
					path := filepath.Join(m.repo.Dir, "model", name)
					if choice == 0 && os.Remove(path) == nil {
						value = ""
					} else {
						m.ok(os.WriteFile(path, []byte(value+" "+filepath.Base(path)+"\n"), 0o600))
					}
					commits = append(commits, m.step(name, value))
					other.git("fetch", "-q", m.repo.Dir, "+HEAD:refs/heads/other")
					continue
				}
				m.git("fetch", "-q", other.repo.Dir, "+HEAD:refs/heads/other")
				commit := commits[len(commits)-1-random.IntN(min(len(commits), 4))]
				command := [][]string{{"merge", "other"}, {"rebase", "other"}, {"cherry-pick", commit}, {"revert", commit}, {"revert", commit}}[choice-5]
				m.replay(fmt.Sprint("step ", step, ": ", command[0]), seed%3 != 2, command)
			}
		})
	}
}

// replay runs a git command to its end, and checks the set wherever git stops.
func (m *machine) replay(when string, driver bool, command []string) {
	style := "merge"
	if command[0] == "merge" {
		style = "diff3" // a text merge's markers show a name that one side took out only beside the base
	}
	for {
		if !driver {
			m.withoutDriver()
		}
		out, err := m.tryGit(append([]string{"-c", "merge.conflictStyle=" + style, "-c", "core.editor=true"}, command...)...)
		want, disputed := m.model()
		for _, name := range disputed {
			if _, chosen := m.set().Secret(name); chosen {
				m.t.Fatalf("%s: git asks about %s, and hush does not\n%s", when, name, out)
			}
		}
		if conflicts := m.set().Conflicts; driver && len(conflicts) > 0 != strings.Contains(out, "settle it in hush's window") || driver && len(conflicts) > 0 && err == nil {
			m.t.Fatalf("%s: the conflicts are %v, and git ends with %v\n%s", when, conflicts, err, out)
		}
		m.settleAs(want)
		if got, failed := m.read(m.set()); failed != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			m.t.Fatalf("%s: got %v, %v; want %v\n%s", when, got, failed, want, out)
		}
		m.git("add", "-A")
		if command[0] != "rebase" || err == nil {
			m.git("commit", "-qm", "settle", "--allow-empty")
			return
		}
		command = []string{"rebase", "--continue"}
	}
}

func TestAGoneFileIsTheLastCommitWithTheChangesSince(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"deleted", "deleted in a commit", "edited and deleted", "re-keyed and deleted"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			want := values{"A": "FAKE-a", "B": "FAKE-b"}
			m := team(t, want)
			m.ok(second(m.AddCI("leaver", m.set())))
			m.ok(second(m.AddCI("ci", m.set())))
			m.commit()
			m.git("checkout", "-qb", "feature")
			m.step("UNMERGED", "FAKE-unmerged")
			m.git("checkout", "-q", "main")
			m.git("branch", "-qD", "feature")
			m.git("revert", "--no-edit", m.step("REVERTED", "FAKE-reverted"))
			m.expel("leaver")
			m.commit()
			switch how {
			case "re-keyed and deleted":
				m.expel("ci")
			case "edited and deleted":
				m.git("revert", "--no-edit", m.step("A", "FAKE-bad"))
				want["B"], want["C"] = "FAKE-b2", "FAKE-c"
				m.edit(put(want))
			}
			file := m.file()
			m.ok(os.RemoveAll(filepath.Dir(m.repo.SetsDir())))
			if how == "deleted in a commit" {
				m.commit()
			}
			m.has(want)
			m.ok(m.Share(m.set(), m.repo))
			same(t, []string{m.file()}, file)

			m.ok(m.WriteBack(m.set()))
			same(t, []string{m.secret("REVERTED").Rotate}, "a removed member")
		})
	}
}

// The lines of this merge are those of a revert on the format 1 side, so hush cannot choose.
func TestATextMergeAcrossFormatsStopsAndNamesTheEarlierVersion(t *testing.T) {
	t.Parallel()
	m := team(t, values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c"})
	commitInFormat1 := func() {
		m.write(string(sure(setfile.Parse([]byte(m.file()))).In(setfile.Format1).Bytes()))
		m.commit()
	}
	commitInFormat1()
	m.git("checkout", "-qb", "old")
	m.remove("C")
	commitInFormat1()
	m.git("checkout", "-q", "main")
	m.step("A", "FAKE-a2")
	_, _ = m.withoutDriver().tryGit("merge", "old")
	m.refuses("C was changed on two branches (or on one, if git merged as text)")
	for _, conflict := range m.set().Conflicts {
		for _, choice := range conflict.Choices {
			same(t, []bool{choice.Earlier}, choice.Length == len("FAKE-a"))
		}
	}

	// The way out that the changelog gives.
	m.git("merge", "--abort")
	m.ok(second(m.Trust(m.set())))
	m.git("merge", "--no-edit", "old")
	m.has(values{"A": "FAKE-a2", "B": "FAKE-b"})
}
