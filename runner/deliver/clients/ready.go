package clients

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
	"hush/scan/git"
	"hush/sets"
	"hush/vault"
)

// Ready says what a command line that starts with a program that [Needs] a value would be
// told from layers. With nothing to tell, its call would not work. It needs the key.
func Ready(ctx context.Context, v *vault.Vault, layers sets.Layers, command deliver.Command) (told []string, err error) {
	opened := map[*vault.Set][]vault.Entry{}
	var given deliver.Values
	for _, stored := range layers.Secrets {
		if opened[stored.Set] == nil {
			if opened[stored.Set], err = v.Entries(stored.Set); err != nil {
				return nil, err
			}
		}
		entries := opened[stored.Set]
		at, found := slices.BinarySearchFunc(entries, stored.Name, func(entry vault.Entry, name string) int { return strings.Compare(entry.Name, name) })
		if found {
			given = append(given, deliver.Value{Name: stored.Name, Stored: stored.Name, Set: stored.Set.Name, Plain: stored.Plain, Hosts: stored.Hosts, Text: entries[at].Value})
		}
	}
	setups := setupsFor(command.Runtime, command, given)
	if command.Runtime == "git" {
		switch remote := remoteOf(ctx, command); {
		case remote == nil:
		case remote.Scheme == "ssh":
			setups = sshSetup("ssh", command, given)
		case gitCovers(remote, given):
			setups = gitSetup(given)
		default:
			setups = nil
		}
	}
	for _, setup := range setups {
		told = append(told, setup.text)
	}
	if client, ok := databaseClient(command.Runtime); ok && told == nil {
		return nil, client.unreadable(given)
	}
	return told, nil
}

// unreadable is the error for a URL of the client's kind whose host cannot be told from its password.
func (c client) unreadable(given deliver.Values) error {
	for _, value := range given {
		if _, unfit := c.kind.Plan(value, deliver.Offer{Beside: given}); unfit == database.NeedsEncoding && strings.Contains(value.Text.Reveal(), "://") {
			return value.StoreAnew("store it percent-encoded").For(fmt.Errorf("%s cannot connect with %s: %s", c.program, value.Name, unfit))
		}
	}
	return nil
}

// remoteOf returns the address that a git command names, or else its folder's origin.
func remoteOf(ctx context.Context, command deliver.Command) *url.URL {
	origin, _ := git.Text(ctx, command.Dir, "ls-remote", "--get-url")
	for _, text := range append(slices.Clone(command.Args), origin) {
		if remote, err := url.Parse(text); err == nil && remote.Host != "" {
			return remote
		}
		if strings.Contains(text, "@") && strings.Contains(text, ":") {
			return &url.URL{Scheme: "ssh"}
		}
	}
	return nil
}
