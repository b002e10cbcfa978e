package keystore

import (
	"errors"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/99designs/keyring"
	"github.com/godbus/dbus"
)

// systemKeyring asks the Secret Service for its default collection, which the
// keyring library can neither name nor tell from a missing service.
func systemKeyring() (osKeyring, error) {
	if !slices.Contains(keyring.AvailableBackends(), keyring.SecretServiceBackend) {
		return osKeyring{}, errNoKeyring
	}
	found, err := within(answerWait, defaultCollection)
	if err != nil && !errors.Is(err, errNoKeyring) {
		err = unreachable(err)
	}
	return found, err
}

func defaultCollection() (osKeyring, error) {
	const service = "org.freedesktop.secrets"
	session, err := dbus.SessionBus()
	if err != nil {
		return osKeyring{}, err
	}
	var collection dbus.ObjectPath
	err = session.Object(service, "/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&collection)
	if failure, ok := errors.AsType[dbus.Error](err); ok && failure.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || collection == "/" {
		return osKeyring{}, errNoKeyring
	} else if err != nil {
		return osKeyring{}, err
	}
	property, err := session.Object(service, collection).GetProperty("org.freedesktop.Secret.Collection.Locked")
	if err != nil {
		return osKeyring{}, err
	}
	locked, _ := property.Value().(bool)
	// Object paths escape a byte as _XX, and the library wants the name decoded.
	name := path.Base(string(collection))
	if decoded, err := url.PathUnescape(strings.ReplaceAll(name, "_", "%")); err == nil {
		name = decoded
	}
	return osKeyring{
		config: keyring.Config{AllowedBackends: []keyring.BackendType{keyring.SecretServiceBackend}, LibSecretCollectionName: name},
		locked: locked,
		dialog: locked && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "",
	}, nil
}
