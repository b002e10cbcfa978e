// Package postgres is the stand-in for a PostgreSQL login.
package postgres

import (
	"net"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
)

var kind = database.Kind{
	Name:      "PostgreSQL",
	Words:     []string{"postgres", "postgresql", "postgis", "pgsql", "pg", "pgx", "cockroachdb", "timescaledb"},
	Ports:     []string{"5432", "5433", "6432", "6543", "54322"},
	TLS:       database.Prefer,
	TLSPrefix: "PG",
	Adjust:    withoutTLS,
	Handler:   newHandler,
}

// Kind returns what hush knows of the protocol.
func Kind() *database.Kind { return &kind }

// Plan is the [deliver.Protocol] for a PostgreSQL connection string or password.
func Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	return kind.Plan(secret, offer)
}

func withoutTLS(conn *database.ConnString) {
	// SQLAlchemy hands parameters to these drivers, which have no sslmode.
	if !strings.HasSuffix(conn.Scheme, "+asyncpg") && !strings.HasSuffix(conn.Scheme, "+pg8000") {
		conn.Set("sslmode", "disable")
	}
}

type proxy struct {
	*database.Proxy
	blank func() (*pgconn.Config, error)

	mu sync.Mutex
	// sessions are the ones that can be cancelled.
	sessions map[cancelKey]int
}

type cancelKey struct {
	pid    uint32
	secret string
}

func newHandler(shared *database.Proxy) (func(net.Conn), error) {
	blank, err := blankConfig(shared.Run)
	p := &proxy{Proxy: shared, blank: blank, sessions: map[cancelKey]int{}}
	return p.serve, err
}
