// Package redis is the stand-in for a Redis login.
package redis

import (
	"net"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
)

var kind = database.Kind{
	Name:      "Redis",
	Words:     []string{"redis", "rediss", "valkey", "valkeys"},
	Ports:     []string{"6379", "6380"},
	Anonymous: true,
	Database:  "0",
	Adjust:    withoutTLS,
	Handler:   func(shared *database.Proxy) (func(net.Conn), error) { return (&proxy{shared}).serve, nil },
}

// Kind returns what hush knows of the protocol.
func Kind() *database.Kind { return &kind }

// Plan is the [deliver.Protocol] for a Redis URL or password.
func Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	return kind.Plan(secret, offer)
}

func withoutTLS(conn *database.ConnString) {
	conn.Scheme = strings.NewReplacer("rediss", "redis", "valkeys", "valkey").Replace(conn.Scheme)
}

type proxy struct{ *database.Proxy }
