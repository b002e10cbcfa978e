package vault_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hush/vault"
)

func TestRemovalReKeysAndMarksWhatToRotate(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a", "B": "FAKE-b", "PORT": "3000", "GONE": "FAKE-gone"})
	lead.update("PORT", func(e *vault.Entry) { e.Plain = true })
	lead.remove("GONE")
	leaver := lead.invite("leaver")
	oldKey := strings.Fields(lead.line("A"))[3]
	same(t, lead.expel("LEAVER"), "A", "B")
	if strings.Contains(lead.file(), oldKey) || strings.Contains(lead.file(), leaver.key()) {
		t.Error("the old key or the member is still in the file")
	}

	rotation := lead.put("A", "FAKE-rotated")
	lead.update("B", func(e *vault.Entry) { e.Name, e.Note = "RENAMED", "a note" })
	same(t, []string{lead.secret("A").Rotate, lead.secret("RENAMED").Rotate}, "", "leaver")
	lead.ok(rotation.Undo())
	same(t, []string{lead.secret("A").Rotate}, "leaver")

	// With their old header back, the later lines still do not open.
	header := leaver.line("@hush 1")
	leaver.pull(lead)
	leaver.refuses("not a member")
	leaver.replace(leaver.line("@hush 1"), header)
	for _, conflict := range leaver.amnesia().set().Conflicts {
		leaver.fails(second(leaver.ChoiceValue(leaver.set(), conflict.Choices[0])), "does not have")
	}
	leaver.refuses("retired key")
}

func TestAConflictDoesNotPutOffARemoval(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	leaver := lead.invite("leaver")
	lead.put("A", "FAKE-1")
	leaver.put("A", "FAKE-2")
	lead.pull(leaver)
	same(t, lead.expel("leaver"), "A")
	lead.pick(lead.conflict(vault.Versions, "A"), "FAKE-1")
	same(t, []string{lead.secret("A").Rotate}, "leaver")
}

func TestMembershipRules(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	mate := lead.invite("teammate@example.com")
	stranger := newMachine(t).key()
	id, err := mate.Keys.Identity()
	lead.ok(err)
	before := lead.file()
	for why, err := range map[string]error{
		"already has a member":  lead.AddMember("LEAD", stranger, lead.set()),
		"already a member":      lead.AddMember("again", mate.key(), lead.set()),
		"not a valid name":      lead.AddMember("a,admin", stranger, lead.set()),
		"not a hush public key": lead.AddMember("private", id.Secret(), lead.set()),
		"last admin":            second(lead.RemoveMember(lead.set(), "lead")),
		"no member named":       lead.MakeAdmin(lead.set(), "nobody"),
		"only an admin":         second(mate.RemoveMember(mate.set(), "lead")),
	} {
		lead.fails(err, why)
	}
	same(t, []string{lead.file()}, before)
	lead.ok(lead.MakeAdmin(lead.set(), "teammate@example.com"))
	lead.fails(second(lead.RemoveMember(lead.set(), "lead")), "cannot remove yourself")
}

func TestAdminWithAMistypedKeySignsNothing(t *testing.T) {
	t.Parallel()
	lead := team(t, nil)
	mate := lead.clone()
	half := strings.LastIndex(mate.key(), "_")
	lead.ok(lead.AddMember("teammate", mate.key()[:half]+lead.key()[half:], lead.set()))
	lead.ok(lead.MakeAdmin(lead.set(), "teammate"))
	mate.pull(lead)
	mate.fails(second(mate.AddCI("ci", mate.set())), "mistake")
}

func TestShareRefusesWhatWouldOverwrite(t *testing.T) {
	t.Parallel()
	lead := team(t, values{"A": "FAKE-a"})
	early := lead.file()
	lead.put("A", "FAKE-new")
	other, _, err := lead.Create("SHOP", nil)
	lead.ok(err)
	lead.fails(lead.Share(other, lead.repo), "already exists")
	lead.ok(second(lead.Delete(other)))

	lead.ok(os.WriteFile(filepath.Join(lead.LibraryDir(), "shop.hush"), []byte(early), 0o600))
	elsewhere := t.TempDir()
	lead.fails(lead.Share(lead.LibrarySet("shop"), vault.Repo{ID: elsewhere, Dir: elsewhere}), "earlier copy")
	lead.has(values{"A": "FAKE-new"})
	lead.notices()
}

func TestFailedShareLeavesTheSetInTheLibrary(t *testing.T) {
	t.Parallel()
	lead := library(t, values{"A": "FAKE-a"})
	blocker := filepath.Join(lead.repo.Dir, ".hush", ".gitattributes")
	lead.ok(os.MkdirAll(blocker, 0o700))
	lead.fails(lead.Share(lead.set(), lead.repo), "not a regular file")
	lead.ok(os.Remove(blocker))
	lead.ok(lead.Share(lead.set(), lead.repo))
	lead.has(values{"A": "FAKE-a"})
}
