package vault_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"hush/vault"
)

// settle answers every conflict, keeping any value but a planted one.
func (m *machine) settle() {
	m.t.Helper()
	for set := m.set(); len(set.Conflicts) > 0; set = m.set() {
		conflict := set.Conflicts[0]
		if conflict.Kind == vault.Members {
			m.ok(m.JoinMembers(set, conflict))
			continue
		}
		var keep *vault.Choice
		for _, choice := range conflict.Choices {
			if value, err := m.ChoiceValue(set, choice); err == nil && value.Reveal() != "planted" {
				keep = &choice
			}
		}
		m.ok(m.Pick(set, conflict, keep))
	}
}

// Two admins edit, add and remove members and merge at random, while a member
// whom one of them has removed keeps writing on the other's branch. A merge here
// keeps every line of both files, which is the most that a union can.
func TestRandomTeamChangesNeverLetARemovedMemberIn(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 2))
		lead, deputy, leaver := library(t, values{"K0": "FAKE", "K1": "FAKE", "KEPT": "FAKE"}), newMachine(t), newMachine(t)
		lead.ok(lead.Share(lead.set(), lead.repo))
		lead.ok(lead.AddMember("deputy", deputy.key(), lead.set()))
		lead.ok(lead.AddMember("leaver", leaver.key(), lead.set()))
		lead.ok(lead.MakeAdmin(lead.set(), "deputy"))
		for _, m := range []*machine{deputy, leaver} {
			m.ok(os.CopyFS(m.repo.Dir, os.DirFS(lead.repo.Dir)))
			m.ok(second(m.Trust(m.set())))
		}
		gone := func(m *machine) bool { return !slices.Contains(names(m.set().Members), "leaver") }
		merge := func(into, from *machine) {
			into.write(into.file() + from.file())
			into.settle()
			got, err := into.read(into.set())
			if err != nil || got["KEPT"] != "FAKE" || gone(into) && strings.Contains(fmt.Sprint(got), "planted") {
				t.Fatalf("seed %d: got %v, %v", seed, got, err)
			}
		}
		for step := range 30 {
			side, name := random.IntN(2), fmt.Sprint("K", random.IntN(4))
			m, other := []*machine{lead, deputy}[side], []*machine{deputy, lead}[side]
			guests := slices.DeleteFunc(names(m.set().Members), func(name string) bool { return name == "lead" || name == "deputy" })
			_, exists := m.set().Secret(name)
			switch choice := random.IntN(10); {
			case choice == 0 && exists:
				m.remove(name)
			case choice == 1:
				m.ok(second(m.AddCI(fmt.Sprint("ci", step), m.set())))
			case choice <= 3 && len(guests) > 0:
				m.expel(guests[random.IntN(len(guests))])
			case choice == 4:
				merge(m, other)
			case choice <= 7 && !gone(m) && gone(other):
				leaver.write(m.file())
				leaver.amnesia().put(name, "planted")
				merge([]*machine{m, other}[choice%2], leaver)
			default:
				m.put(name, fmt.Sprint("FAKE-", step))
			}
		}
		removed := gone(lead) || gone(deputy)
		merge(lead, deputy)
		deputy.write(lead.file())
		want, err := lead.read(lead.set())
		lead.ok(err)
		deputy.has(want)
		deputy.notices()
		if leaver.write(deputy.file()); removed {
			leaver.amnesia().refuses("not a member")
		}
	}
}
