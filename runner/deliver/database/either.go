package database

import (
	"errors"
	"net"
	"os"
	"time"

	"hush/runner/deliver"
)

// Either is the stand-in for a group, such as DB_HOST and DB_PASSWORD, whose values do not
// say which SQL server it is for. hush may not dial the server to find out, so it goes by
// the client: PostgreSQL's speaks first, and MySQL's waits to be greeted.
type Either struct{ Postgres, MySQL *Kind }

// Plan is the [deliver.Protocol]. It is asked after those of the two kinds.
func (e Either) Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	if len(secret.Hosts) > 0 { // it is sent over HTTP
		return nil, ""
	}
	kind := &Kind{Name: "SQL", Ports: []string{""}, TLS: Prefer, unstated: true}
	kind.Handler = func(shared *Proxy) (func(net.Conn), error) { return e.handler(shared, offer.Command.Dir) }
	return kind.Plan(secret, offer)
}

func (e Either) handler(shared *Proxy, dir string) (func(net.Conn), error) {
	postgres, postgresErr := e.Postgres.Handler(newProxy(e.Postgres, shared.Run, shared.secret, shared.Target, shared.StandIn))
	mysql, mysqlErr := e.MySQL.Handler(newProxy(e.MySQL, shared.Run, shared.secret, shared.Target, shared.StandIn))
	return func(client net.Conn) {
		_ = client.SetReadDeadline(time.Now().Add(e.patience(shared.Address(), dir)))
		_, err := socketOf(client).peek()
		Extend(client)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			mysql(client)
		} else {
			postgres(client)
		}
	}, errors.Join(postgresErr, mysqlErr)
}

// patience is how long a client must be silent to be taken for MySQL's.
func (e Either) patience(address, dir string) time.Duration {
	switch {
	case e.MySQL.Seen(address):
		return 20 * time.Millisecond
	case dependency(dir, "pg", "postgres") != "" && dependency(dir, "mysql", "mysql2", "mariadb") == "":
		return 8 * time.Second // Node opens a connection, and writes to it only once it is idle
	}
	return time.Second
}
