package search

import (
	"hush/runner/queue"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault/audit"
)

// keyName is the marker's name for hush's own private key.
const keyName = "HUSH_IDENTITY"

// Masked is some texts with the stored secrets masked, and the names of those.
type Masked struct {
	// Texts is empty when Names is.
	Texts []string `json:"texts,omitempty"`
	Names []string `json:"names,omitempty"`
}

// Mask masks stored secrets, replaced values and hush's key, as whole values
// only. It logs a find as event, with the names.
func Mask(manager *sets.Manager, project sets.Project, texts []string, event audit.Event) (Masked, error) {
	entries, _, err := manager.Everything(project)
	if err != nil || len(entries) == 0 {
		return Masked{}, err
	}
	key, err := manager.Vault.Keys.Identity()
	if err != nil {
		return Masked{}, err
	}
	secrets := mask.Stored(append(entries, manager.Vault.Replaced()...))
	masked, names := mask.Each(append(secrets, mask.Secret{Name: keyName, Value: key.Secret()}), texts)
	if len(names) == 0 {
		return Masked{}, nil
	}
	event.Action, event.Names = audit.Search, names
	_ = manager.Vault.Record(event) // a log that cannot be written is no reason to let a secret through
	return Masked{masked, names}, nil
}

// MaskInWindow has the window of a home do [Mask].
func MaskInWindow(home string, texts ...string) (Masked, error) {
	return queue.Query[Masked](home, maskQuery, texts, maskTimeout)
}
