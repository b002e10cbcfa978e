// Package sample names everything that a front end may not.
package sample

import (
	"hush/scan/mask"
	"hush/sets"
	"hush/ui/reveal"
	"hush/vault"
	"hush/vault/identity"
	"hush/vault/secret"
)

var (
	_ = secret.Value.Reveal
	_ = secret.Value.Equal
	_ = (*vault.Draft).Values
	_ = (*identity.Identity).Secret
	_ = (*identity.Identity).Decrypt
	_ = (*sets.Manager).Export
	_ = (*sets.Manager).Backup
	_ = (*vault.Vault).Backup

	_ = interface{ Reveal() string }(secret.Value{}).Reveal
	_ = mask.Secret{}.Value
	_ = reveal.New
)
