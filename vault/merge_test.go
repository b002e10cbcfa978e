package vault_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/vault"
)

// conflict returns the set's only conflict.
func (m *machine) conflict(kind vault.ConflictKind, name string) vault.Conflict {
	m.t.Helper()
	set := m.set()
	if len(set.Conflicts) != 1 || set.Conflicts[0].Kind != kind || set.Conflicts[0].Name != name {
		m.t.Fatalf("conflicts are %v (%v), want one over %q", set.Conflicts, set.Err, name)
	}
	m.refuses("merge conflict")
	return set.Conflicts[0]
}

func (m *machine) pick(conflict vault.Conflict, value string) {
	m.t.Helper()
	for _, choice := range conflict.Choices {
		if got, err := m.ChoiceValue(m.set(), choice); err == nil && got.Reveal() == value {
			m.ok(m.Pick(m.set(), conflict, &choice))
			return
		}
	}
	m.t.Fatalf("no choice is %q", value)
}

func (m *machine) admin(name string) *machine {
	m.t.Helper()
	other := m.invite(name)
	m.ok(m.MakeAdmin(m.set(), name))
	other.pull(m)
	_, err := other.Entries(other.set())
	m.ok(err)
	return other
}

func (m *machine) join() {
	m.t.Helper()
	m.ok(m.JoinMembers(m.set(), m.conflict(vault.Members, "")))
}

func TestNeighboursMergeAndNothingDeletedComesBack(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c", "D": "FAKE-d"})
	mate := lead.invite("teammate")
	lead.put("A", "FAKE-a2")
	lead.remove("C")
	lead.put("BB", "FAKE-bb")
	mate.remove("B")
	mate.put("BC", "FAKE-bc")
	mate.put("D", "FAKE-d2")
	lead.pull(mate)
	mate.pull(lead)
	want := values{"A": "FAKE-a2", "BB": "FAKE-bb", "BC": "FAKE-bc", "D": "FAKE-d2"}
	lead.has(want)
	mate.has(want)
	lead.notices()

	lead.put("E", "FAKE-e")
	if lines := strings.Count(lead.file(), " sealed="); lines != 8 {
		t.Errorf("the next write leaves %d lines, want one for each of 7 names, and the set", lines)
	}
}

func TestTwoEditsOfOneNameWaitForAPick(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-0", "B": "FAKE-b"})
	mate := lead.invite("teammate")
	lead.put("A", "FAKE-1")
	mate.put("A", "FAKE-2")
	lead.pull(mate)
	conflict := lead.conflict(vault.Versions, "A")
	lead.fails(second(lead.Edit(lead.set(), put(values{"A": "FAKE-3"}))), "merge conflict")
	lead.put("B", "FAKE-b2")

	lead.pick(conflict, "FAKE-2")
	lead.fails(lead.Pick(lead.set(), conflict, nil), "changed meanwhile")
	lead.remembers("FAKE-1", "FAKE-b", "FAKE-0")
	mate.pull(lead)
	mate.has(values{"A": "FAKE-2", "B": "FAKE-b2"})
	mate.notices()
}

func TestDeletionsInAMerge(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"BOTH": "FAKE-0", "EDITED": "FAKE-0"})
	mate := lead.invite("teammate")
	lead.remove("BOTH")
	mate.remove("BOTH")
	lead.remove("EDITED")
	mate.put("EDITED", "FAKE-1")
	lead.pull(mate)
	lead.ok(lead.Pick(lead.set(), lead.conflict(vault.Versions, "EDITED"), nil))
	lead.has(values{})
	lead.put("BOTH", "FAKE-again")
	mate.pull(lead)
	mate.has(values{"BOTH": "FAKE-again"})
}

func TestTwoDescriptionsWaitForAPick(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	mate := lead.invite("teammate")
	lead.edit(alwaysAsk(true))
	mate.edit(func(d *vault.Draft) error { d.Description = "staging"; return nil })
	lead.pull(mate)
	conflict := lead.conflict(vault.Versions, "")
	lead.fails(lead.Pick(lead.set(), conflict, nil), "cannot be ended so")
	keep := conflict.Choices[slices.IndexFunc(conflict.Choices, func(c vault.Choice) bool { return c.AlwaysAsk })]
	lead.ok(lead.Pick(lead.set(), conflict, &keep))
	if set := lead.set(); !set.AlwaysAsk || set.Usable() != nil {
		t.Errorf("always ask is %v: %v", set.AlwaysAsk, set.Usable())
	}
}

func TestGitConflictMarkers(t *testing.T) {
	t.Parallel()
	for _, style := range []string{"merge", "diff3"} {
		lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b"})
		mate := lead.invite("teammate")
		lead.put("A", "FAKE-1")
		mate.put("A", "FAKE-2")
		mate.remove("B")
		lead.commit()
		mate.commit()
		_, _ = lead.withoutDriver().tryGit("-c", "merge.conflictStyle="+style, "pull", "--no-rebase", mate.repo.Dir, "HEAD")
		if !strings.Contains(lead.file(), "<<<<<<<") {
			t.Fatal("git left no markers")
		}
		lead.pick(lead.conflict(vault.Versions, "A"), "FAKE-1")
		lead.has(values{"A": "FAKE-1"})
		if strings.Contains(lead.file(), "=======") {
			t.Error("the pick left the markers in")
		}
	}
}

func TestReKeyMergedWithChangesUnderTheOldKey(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b"})
	leaver := lead.invite("leaver")
	mate := lead.invite("teammate")
	lead.expel("leaver")
	mate.put("NEW", "FAKE-new")
	lead.pull(mate)
	lead.pick(lead.conflict(vault.RetiredKey, "NEW"), "FAKE-new")
	if lead.secret("NEW").Rotate == "" {
		t.Error("a value that the removed member can read is not marked")
	}

	leaver.put("A", "FAKE-planted")
	lead.pull(leaver)
	lead.pick(lead.conflict(vault.RetiredKey, "A"), "FAKE-a")
	leaver.remove("B")
	lead.pull(leaver)
	for _, conflict := range lead.set().Conflicts {
		lead.pick(conflict, "FAKE-"+strings.ToLower(conflict.Name))
	}
	mate.pull(lead)
	mate.has(values{"A": "FAKE-a", "B": "FAKE-b", "NEW": "FAKE-new"})
}

func TestTwoAdditionsOfMembersJoin(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	deputy := lead.admin("deputy")
	first, other := lead.invite("laptop"), deputy.invite("laptop")
	line := lead.line("A")
	lead.pull(deputy)
	first.pull(lead)
	first.fails(first.JoinMembers(first.set(), first.conflict(vault.Members, "")), "admin")
	lead.fails(second(lead.Edit(lead.set(), put(values{"B": "FAKE-b"}))), "merge conflict")

	lead.join()
	same(t, names(lead.set().Members), "deputy", "laptop", "laptop-2", "lead")
	same(t, []string{lead.line("A")}, line)
	for _, m := range []*machine{first, other, deputy} {
		m.pull(lead)
		m.has(values{"A": "FAKE-a"})
		m.notices()
	}
}

func TestRemovalOnOneBranchWins(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-c"})
	leaver := lead.invite("leaver")
	deputy := lead.admin("deputy")
	newcomer := deputy.invite("newcomer")
	leaver.pull(deputy)
	lead.expel("leaver")
	lead.put("C", "FAKE-rotated")
	// The removed member still holds the key of the deputy's branch.
	leaver.put("A", "FAKE-planted")
	leaver.remove("B")
	lead.pull(leaver)

	same(t, names(lead.conflict(vault.Members, "").Joined), "deputy", "lead", "newcomer")
	lead.join()
	if conflicts := lead.set().Conflicts; len(conflicts) != 2 {
		t.Fatalf("conflicts are %v, want A and B", conflicts)
	}
	lead.pick(lead.set().Conflicts[0], "FAKE-a")
	lead.pick(lead.conflict(vault.RetiredKey, "B"), "FAKE-b")
	newcomer.pull(lead)
	newcomer.has(values{"A": "FAKE-a", "B": "FAKE-b", "C": "FAKE-rotated"})
	leaver.pull(lead)
	leaver.refuses("not a member")
}

func TestMemberWhoCameAndWentOnOneBranchExposesTheOthersKey(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	deputy := lead.admin("deputy")
	lead.invite("guest")
	lead.expel("guest")
	deputy.invite("newcomer")
	deputy.put("B", "FAKE-b")
	lead.pull(deputy)
	lead.join()
	lead.pick(lead.conflict(vault.RetiredKey, "B"), "FAKE-b")
	lead.has(values{"A": "FAKE-a", "B": "FAKE-b"})
}

func TestRemovalsOnBothBranches(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	leavers := []*machine{lead.invite("first"), lead.invite("second")}
	deputy := lead.admin("deputy")
	lead.expel("first")
	deputy.expel("second")
	lead.pull(deputy)
	lead.join()
	deputy.pull(lead)
	deputy.has(values{"A": "FAKE-a"})
	for _, leaver := range leavers {
		leaver.pull(lead)
		leaver.refuses("not a member")
	}
}

func TestTheSameRemovalOnBothBranchesAsksOnlyAboutWhatDiffers(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b"})
	lead.ok(second(lead.AddCI("leaver", lead.set())))
	deputy := lead.admin("deputy")
	lead.expel("leaver")
	deputy.put("A", "FAKE-between")
	deputy.expel("leaver")
	lead.pull(deputy)
	lead.join()
	lead.pick(lead.conflict(vault.RetiredKey, "A"), "FAKE-a")
	lead.has(values{"A": "FAKE-a", "B": "FAKE-b"})
}

func TestAJoinKeepsBothBranchesKeysAfterManyRemovals(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	lead.ok(second(lead.AddCI("leaver", lead.set())))
	deputy := lead.admin("deputy")
	deputy.ok(second(deputy.AddCI("ci", deputy.set())))
	deputy.put("A", "FAKE-a")
	for range 9 {
		lead.expel("leaver")
		lead.ok(second(lead.AddCI("leaver", lead.set())))
	}
	lead.pull(deputy)
	lead.join()
	lead.pick(lead.conflict(vault.RetiredKey, "A"), "FAKE-a")
}

func TestAnOldRemovalDoesNotUndoAReturn(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	returner := lead.invite("returner")
	lead.expel("returner")
	deputy := lead.admin("deputy")
	lead.ok(lead.AddMember("returner", returner.key(), lead.set()))
	deputy.invite("newcomer")
	lead.pull(deputy)
	lead.join()
	returner.pull(lead)
	returner.has(values{"A": "FAKE-a"})
}

func TestRenameMergedWithANewMember(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	deputy := lead.admin("deputy")
	deputy.invite("newcomer")
	theirs := deputy.file()
	lead.ok(lead.Rename(lead.set(), "store"))
	path := filepath.Join(lead.repo.SetsDir(), "store.hush")
	lead.ok(os.WriteFile(path, []byte(lead.files(path)[path]+theirs), 0o600))
	set := lead.ProjectSet(lead.repo, "store")
	lead.ok(lead.JoinMembers(set, set.Conflicts[0]))
	lead.hasIn(lead.ProjectSet(lead.repo, "store"), values{"A": "FAKE-a"})
}

// Two people change names at random and merge with real git, round after round.
// Only a name that both changed may be asked about, and it always is.
func TestRandomHistoriesMergeAsTheModelSays(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 7))
	want := values{"K0": "FAKE-0", "K1": "FAKE-1", "K2": "FAKE-2"}
	lead := team(t, want)
	mate := lead.invite("teammate")
	for round := range 6 {
		sides, touched := []values{maps.Clone(want), maps.Clone(want)}, []map[string]bool{{}, {}}
		for step := range 6 {
			side, name := random.IntN(2), fmt.Sprint("K", random.IntN(7))
			m := []*machine{lead, mate}[side]
			if touched[side][name] = true; sides[side][name] != "" && random.IntN(3) == 0 {
				m.remove(name)
				delete(sides[side], name)
			} else {
				sides[side][name] = fmt.Sprint("FAKE-", round, "-", step)
				m.put(name, sides[side][name])
			}
		}
		var disputed []string
		want = sides[0]
		for _, name := range slices.Sorted(maps.Keys(touched[1])) {
			if touched[0][name] && want[name] != sides[1][name] {
				disputed = append(disputed, name)
			}
			if want[name] = sides[1][name]; want[name] == "" {
				delete(want, name)
			}
		}
		lead.pull(mate)
		var asked []string
		for _, conflict := range lead.set().Conflicts {
			asked = append(asked, conflict.Name)
			lead.pick(conflict, want[conflict.Name])
		}
		same(t, asked, disputed...)
		mate.pull(lead)
		for _, m := range []*machine{lead, mate} {
			m.has(want)
			m.notices()
		}
	}
}
