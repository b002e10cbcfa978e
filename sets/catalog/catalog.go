// Package catalog knows the common services and their credentials, and tells
// a secret from a plain setting.
package catalog

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hush/vault/hosts"
	"hush/vault/varname"
)

// Service is a provider and what its tools need. Its slices are shared: do not change them.
type Service struct {
	Name      string
	Variables []Variable
	CLIs      []string // besides Name
	// Git is true if its token logs git in over HTTPS.
	Git bool
	// Caveat says why the program of its name does not work with these variables alone.
	Caveat string

	hosts     []string
	overrides []string // variables that point its SDKs at another server
	hostFrom  []string // variables that hold its address, where each customer has their own
	prefixes  []string // the public starts of its credentials
}

// Variable is an environment variable that a service's tools read.
type Variable struct {
	Name     string
	Aliases  []string // other names in use for the same value
	Optional bool

	cliReads  []string // the names that the service's CLIs read, if not just Name
	setting   bool     // not a credential
	noStandIn string   // why a stand-in cannot work
}

// Names returns the variable's name and its aliases.
func (v Variable) Names() []string { return append([]string{v.Name}, v.Aliases...) }

// CLIReads returns the names under which the service's CLIs look for the value.
func (v Variable) CLIReads() []string {
	if v.cliReads == nil {
		return []string{v.Name}
	}
	return v.cliReads
}

// Services returns every service, sorted by name.
func Services() []Service {
	return slices.Clone(services)
}

// Find returns a service by its name, or by the name or path of its CLI.
func Find(nameOrCLI string) (Service, bool) {
	want := strings.ToLower(filepath.Base(strings.TrimSpace(nameOrCLI)))
	for _, service := range services {
		if service.Name == want || slices.Contains(service.CLIs, want) {
			return service, true
		}
	}
	return Service{}, false
}

// ForCLI is [Find] for a program, which may need other variables than the service of its name.
func ForCLI(program string) (Service, bool) {
	for _, service := range services {
		if slices.Contains(service.CLIs, strings.ToLower(filepath.Base(program))) {
			return service, true
		}
	}
	return Find(program)
}

// ForVariable returns the service that reads a variable.
func ForVariable(name string) (Service, bool) {
	service, _, found := lookup(name)
	return service, found
}

func lookup(name string) (Service, Variable, bool) {
	at, found := variablesByName()[withoutBundlerPrefix(name)]
	if !found {
		return Service{}, Variable{}, false
	}
	return services[at.service], services[at.service].Variables[at.variable], true
}

type position struct{ service, variable int }

var variablesByName = sync.OnceValue(func() map[string]position {
	byName := make(map[string]position, 4*len(services))
	for i, service := range services {
		for j, variable := range service.Variables {
			for _, name := range variable.Names() {
				byName[name] = position{i, j}
			}
		}
	}
	return byName
})

// bundlerPrefixes are what web frameworks put before a name to pass it to the browser.
var bundlerPrefixes = []string{"NEXT_PUBLIC_", "NUXT_PUBLIC_", "EXPO_PUBLIC_", "REACT_APP_", "VITE_", "PUBLIC_"}

func withoutBundlerPrefix(name string) string {
	for _, prefix := range bundlerPrefixes {
		if rest, found := strings.CutPrefix(name, prefix); found {
			return rest
		}
	}
	return name
}

// Hosts returns where a well-known credential may be sent, in the stored form.
// Siblings are the other values of its set: when they point the service at
// another server, the catalogue's hosts would be wrong and there are none.
func Hosts(name string, siblings map[string]string) []string {
	service, variable, found := lookup(name)
	if !found || variable.setting {
		return nil
	}
	if len(service.hostFrom) > 0 {
		own, _ := hosts.Clean(addresses(service.hostFrom, siblings))
		return own
	}
	for _, host := range addresses(service.overrides, siblings) {
		if !hosts.Allow(service.hosts, host, "") {
			return nil
		}
	}
	return slices.Sorted(slices.Values(service.hosts))
}

// addresses returns the host in each of the named values that is set, and ""
// for one that holds no address.
func addresses(names []string, values map[string]string) []string {
	var found []string
	for _, name := range names {
		for _, prefix := range append([]string{""}, bundlerPrefixes...) {
			if value := values[prefix+name]; value != "" {
				found = append(found, hostOf(value))
			}
		}
	}
	return found
}

func hostOf(address string) string {
	if !strings.Contains(address, "://") && isHost(address) {
		address = "//" + address
	}
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Hostname()
	}
	return ""
}

const (
	signs     = "it signs or encrypts on this machine and is never sent"
	notHTTP   = "it is used over a protocol that is not HTTP"
	inMessage = "it is sent inside WebSocket messages, and only headers are swapped"
)

// NoStandIn says why a stand-in cannot work for a variable, or "" if one can.
func NoStandIn(name string) (reason string) {
	if _, variable, found := lookup(name); found {
		return variable.noStandIn
	}
	words := varname.Words(name)
	switch {
	case hasAny(words, "SIGNING", "HMAC", "ENCRYPTION", "SALT", "PEPPER", "CIPHER", "FERNET", "AES"), name == "SECRET_KEY_BASE",
		hasAny(words, "MASTER") && hasAny(words, "RAILS", "LOCKBOX", "BLIND"),
		hasAny(words, "SECRET") && hasAny(words, "WEBHOOK", "JWT", "SESSION", "COOKIE", "NEXTAUTH"),
		hasAny(words, "PRIVATE") && hasAny(words, "KEY") && !hasAny(words, "API"):
		return signs
	case hasAny(words, "DB", "DATABASE", "POSTGRES", "MYSQL", "MONGO", "MONGODB", "REDIS", "AMQP", "SMTP", "SSH") && !hasAny(words, "API", "REST", "TOKEN"):
		return notHTTP
	}
	return ""
}
