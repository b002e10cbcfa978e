package ui_test

import (
	"os"
	"path/filepath"
	"testing"

	"hush/vault/keystore"
)

func TestLockingAndUnlocking(t *testing.T) {
	p := shop(t)
	s := p.open().Press("L").Type("FAKE phrase").Press("enter").Type("FAKE typo").Press("enter").See("the two passphrases differ")
	s.Press("ctrl+u").Type("FAKE phrase").Press("enter").See("Locked the vault.", "vault locked")
	s.Press("L").Type("FAKE phrase").Press("enter").See("vault unlocked", "Unlocked the vault.").Press("5").See("key lock passphrase")
	s.Press("1", "L").See("vault locked", "DATABASE_URL").Press("r").See("Passphrase for your hush key").Press("esc").Gone("Passphrase").Lacks("FAKE")
	s.Close()

	s = p.open().See("Unlock the vault").Type("wrong").Press("enter").See("wrong passphrase").Type("FAKE phrase").Press("enter").See("vault unlocked", "Unlocked the vault.")
	s.Press("r").See("FAKE-password").Press("esc", "V").See("Your key is under a passphrase.").Press("f").See("unencrypted").Press("y").See("owner-only file")
	if kind := must(p.Vault.Keys.Kind()); kind != keystore.File {
		t.Fatalf("the key is in %s", kind)
	}
}

func TestABackupComesBackOnAnEmptyMachine(t *testing.T) {
	p := shop(t)
	s := p.open().See("You have no backup yet.").Press("V", "b", "up", "ctrl+u").Type("../backup.age").Press("enter")
	s.Type("FAKE phrase").Press("enter").Type("FAKE phrase").See("Make a backup").Press("enter").See("Backed up to ~/backup.age.").Close()
	p.open().See("DATABASE_URL").Lacks("no backup").Close()

	fresh := newPerson(t, "admin")
	s = fresh.open().Press("r").Type(filepath.Join(p.dir, "../backup.age")).Press("enter").Type("FAKE phrase").See("Restore a backup").Press("enter")
	s.See("Passphrase for your new hush key").Press("enter").See("Restored 2 sets.", "shop-prod")
	fresh.holds("shop-prod", "STRIPE_SECRET_KEY", "sk_live_FAKE_stripe_value")
}

func TestTheHeaderTellsOfALostKey(t *testing.T) {
	p := shop(t)
	check(t, os.Remove(p.Vault.Keys.Path()))
	p.open().See("key lost").Lacks("no key yet")
}
