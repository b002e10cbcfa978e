// Package mysql is the stand-in for a MySQL or MariaDB login.
package mysql

import (
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
)

// firstID starts the connection IDs that clients are told. They are far above a
// server's own, and as wide as any, so that one can be replaced in place.
const firstID = 2_000_000_000

var kind = database.Kind{
	Name:     "MySQL",
	Words:    []string{"mysql", "mysqli", "mariadb", "trilogy"},
	Ports:    []string{"3306", "3307"},
	TLS:      database.Prefer,
	TLSGroup: "MYSQL_ATTR_", // Laravel's
	Seen: func(address string) bool {
		_, seen := versions.Load(address)
		return seen
	},
	Handler: func(shared *database.Proxy) (func(net.Conn), error) { return (&proxy{Proxy: shared}).serve, nil },
}

// versions holds what each address has said that it runs. A client is greeted
// before the server may be dialled, so its first greeting is a guess.
var versions sync.Map

// Kind returns what hush knows of the protocol.
func Kind() *database.Kind { return &kind }

// Plan is the [deliver.Protocol] for a MySQL or MariaDB connection string or password.
func Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	return kind.Plan(secret, offer)
}

type proxy struct {
	*database.Proxy
	greeted atomic.Uint32
	// serverIDs holds the server's ID for each that a live client was told.
	serverIDs sync.Map
}

func (p *proxy) version() string {
	if version, seen := versions.Load(p.Address()); seen {
		return version.(string)
	}
	if strings.Contains(p.Driver+strings.ToLower(p.Setting("serverversion")), "mariadb") {
		return "5.5.5-10.6.0-MariaDB"
	}
	return "8.0.36"
}

// learn remembers the server's version, and says so where the guess was another dialect.
func (p *proxy) learn(version string) {
	if guess := p.version(); strings.Contains(guess, "MariaDB") != strings.Contains(version, "MariaDB") {
		p.Run.Note(fmt.Errorf("the first connection to %s was greeted as version %s, before hush saw %q; if the command chose its SQL by that, store the right scheme or driver, mysql or mariadb", p.Address(), guess, version))
	}
	versions.Store(p.Address(), version)
}
