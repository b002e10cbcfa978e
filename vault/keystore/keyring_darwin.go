package keystore

import (
	"os"
	"slices"

	"github.com/99designs/keyring"
)

func systemKeyring() (osKeyring, error) {
	if !slices.Contains(keyring.AvailableBackends(), keyring.KeychainBackend) {
		return osKeyring{}, errNoKeyring // built without cgo
	}
	return osKeyring{
		config: keyring.Config{
			AllowedBackends:                []keyring.BackendType{keyring.KeychainBackend},
			ServiceName:                    "hush",
			KeychainTrustApplication:       true,
			KeychainAccessibleWhenUnlocked: true,
		},
		dialog: os.Getenv("SSH_CONNECTION") == "",
	}, nil
}
