// Package database is what the PostgreSQL, MySQL and Redis stand-ins share. The
// command gets a loopback address and a stand-in password, and hush logs in to
// the stored server for each connection that shows it.
package database

import (
	"cmp"
	"crypto/rand"
	"net"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/terms"
)

// maxText is far more than any connection string or password has.
const maxText = 8 << 10

// Kind is one database protocol.
type Kind struct {
	// Name is for people, as in "PostgreSQL".
	Name string
	// Words name the kind in a URL's scheme, a variable's name or a driver setting.
	Words []string
	// Ports are its usual ones, the default first.
	Ports []string
	// TLS is the mode where the stored values ask for none.
	TLS Mode
	// TLSPrefix starts the names of the TLS variables that drivers read by themselves.
	TLSPrefix string
	// TLSGroup starts the names of the TLS variables that a framework passes with a login under another prefix.
	TLSGroup string
	// Anonymous is true if a password alone can log in.
	Anonymous bool
	// Database is used where the stored values name none.
	Database string
	// Adjust, if set, fits the command's connection string to the stand-in.
	Adjust func(*ConnString)
	// Handler returns what serves each of the command's connections.
	Handler func(*Proxy) (func(net.Conn), error)
	// Seen, if set, reports whether this process has logged in to a server of the kind at an address.
	Seen func(address string) bool

	// unstated also takes a SQL login whose values name no kind.
	unstated bool
	// anyPort is for a login whose kind is known, and whose port may be a stand-in's.
	anyPort bool
}

// Plan is the kind's [deliver.Protocol].
func (k *Kind) Plan(secret deliver.Value, offer deliver.Offer) (deliver.StandIn, string) {
	if secret.Text.Len() == 0 || secret.Text.Len() > maxText {
		return nil, ""
	}
	vars, ok := k.find(secret, offer.Beside)
	if !ok {
		return nil, ""
	}
	target, unfit := vars.target(k)
	if unfit == "" {
		unfit = unreachable(target.Host, offer.Command)
	}
	if unfit != "" {
		return nil, unfit
	}
	target.Database = cmp.Or(target.Database, k.Database)
	return &standIn{kind: k, secret: secret, vars: vars, target: target}, ""
}

// Other is the [deliver.Protocol] that gives the true reason for another database's URL: hosts would not help it.
func Other(secret deliver.Value, _ deliver.Offer) (deliver.StandIn, string) {
	scheme, _, isURL := strings.Cut(secret.Text.Reveal(), "://")
	if isURL && slices.Contains([]string{"mongodb", "mssql", "sqlserver", "sqlsrv", "oracle"}, kindNamed(scheme)) {
		return nil, "only PostgreSQL, MySQL and Redis logins have one"
	}
	return nil, ""
}

type standIn struct {
	kind   *Kind
	secret deliver.Value
	vars   *variables
	target Target
}

func (s *standIn) Secrets() []string {
	names := []string{s.secret.Name}
	for _, value := range slices.Concat(s.vars.passwords, []deliver.Value{s.vars.url, s.vars.host, s.vars.port, s.vars.user}) {
		if value.Name != "" && !value.Plain && !slices.Contains(names, value.Name) {
			names = append(names, value.Name)
		}
	}
	return names
}

func (s *standIn) Places() []deliver.Place {
	return []deliver.Place{s.target.place(s.target.Database)}
}

func (s *standIn) Terms() (list []terms.Term) {
	for _, name := range s.Secrets() {
		list = append(list, terms.Gives(name, terms.StandIn, "for "+s.Places()[0].Address))
	}
	return list
}

func (s *standIn) Start(run *deliver.Run) error {
	proxy := newProxy(s.kind, run, s.secret, s.target, rand.Text())
	handle, err := s.kind.Handler(proxy)
	if err != nil {
		return err
	}
	listener, err := run.Listen()
	if err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	s.vars.give(run, s.kind, host, port, proxy.StandIn)
	run.Hide(s.secret.Name, proxy.StandIn)
	run.Serve(listener, func(client net.Conn) { handle(bound(client)) })
	return nil
}
