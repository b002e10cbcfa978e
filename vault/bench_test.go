package vault_test

import (
	"fmt"
	"testing"

	"hush/vault"
	"hush/vault/identity"
)

func sample(count int) values {
	secrets := values{}
	for i := range count {
		secrets[fmt.Sprintf("SERVICE_%d_API_KEY", i)] = fmt.Sprintf("FAKE_%035d", i)
	}
	return secrets
}

func crowded(b *testing.B, secrets, members int) *machine {
	m := team(b, sample(secrets))
	for i := 1; i < members; i++ {
		id, err := identity.Generate()
		m.ok(err)
		m.ok(m.AddMember(fmt.Sprint("member", i), string(id.Public()), m.set()))
	}
	return m
}

// BenchmarkOpen is the vault's share of `hush run`: the key, the file and every value.
func BenchmarkOpen(b *testing.B) {
	open := func(name string, machine func(*testing.B) *machine) {
		b.Run(name, func(b *testing.B) {
			m := machine(b)
			b.ReportAllocs()
			for b.Loop() {
				m.Vault = vault.Open(m.Home)
				entries, err := m.Entries(m.set())
				m.ok(err)
				for _, entry := range entries {
					entry.Value.Reveal()
				}
			}
		})
	}
	for _, secrets := range []int{20, 1000, 10_000} {
		open(fmt.Sprint("secrets=", secrets), func(b *testing.B) *machine { return library(b, sample(secrets)) })
	}
	open("shared,secrets=1000", func(b *testing.B) *machine { return team(b, sample(1000)) })
	for _, members := range []int{1, 50} {
		open(fmt.Sprint("shared,members=", members), func(b *testing.B) *machine { return crowded(b, 20, members) })
	}
}

func BenchmarkRemoveOneOf50MembersFrom1000Secrets(b *testing.B) {
	m := crowded(b, 1000, 49)
	key := newMachine(b).key()
	for b.Loop() {
		b.StopTimer()
		m.ok(m.AddMember("leaver", key, m.set()))
		b.StartTimer()
		m.expel("leaver")
	}
}

func BenchmarkEditOneOf10000(b *testing.B) {
	for name, start := range map[string]func(testing.TB, values) *machine{"library": library, "shared": team} {
		b.Run(name, func(b *testing.B) {
			m := start(b, sample(10_000))
			set := m.set()
			for i := 0; b.Loop(); i++ {
				m.ok(second(m.Edit(set, put(values{"ONE": fmt.Sprint("FAKE-", i)}))))
			}
		})
	}
}
