package keystore

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/99designs/keyring"
	"github.com/godbus/dbus"

	"hush/vault/sessionbus"
)

const (
	serviceName = "org.freedesktop.secrets"
	servicePath = "/org/freedesktop/secrets"
	secretAPI   = "org.freedesktop.Secret."
	noObject    = dbus.ObjectPath("/")
)

// secretService is a client of the freedesktop.org Secret Service. It stores
// items just as the keyring library's own client does. That one cannot be kept
// from raising a dialog, and never hears how one ends.
type secretService struct {
	conn       *dbus.Conn
	collection dbus.ObjectPath // the default one
	dialogs    bool
}

// busSecret is the specification's Secret.
type busSecret struct {
	Session           dbus.ObjectPath
	Parameters, Value []byte
	ContentType       string
}

// connection lasts, because KeePassXC remembers what it allowed by connection.
var connection struct {
	sync.Mutex
	conn *dbus.Conn
}

func connect() (*dbus.Conn, error) {
	connection.Lock()
	conn := connection.conn
	connection.Unlock()
	if conn != nil {
		return conn, nil
	}
	conn, err := sessionbus.Connect()
	if err != nil {
		return nil, err
	}
	connection.Lock()
	defer connection.Unlock()
	if connection.conn != nil {
		_ = conn.Close()
	}
	connection.conn = cmp.Or(connection.conn, conn)
	return connection.conn, nil
}

func findSecretService(dialogs bool) (osKeyring, error) {
	conn, err := connect()
	if errors.Is(err, sessionbus.ErrNone) {
		return nil, errNoKeyring
	} else if err != nil {
		return nil, err
	}
	s := secretService{conn: conn, dialogs: dialogs}
	err = s.call(servicePath, secretAPI+"Service.ReadAlias", "default").Store(&s.collection)
	failure, answered := errors.AsType[dbus.Error](err)
	if failure.Name == "org.freedesktop.DBus.Error.ServiceUnknown" || s.collection == noObject {
		return nil, errNoKeyring
	}
	if err != nil && !answered {
		// The bus may have been restarted under a window that stayed open.
		connection.Lock()
		connection.conn = nil
		connection.Unlock()
		_ = conn.Close()
	}
	return s, err
}

func (s secretService) Get(key string) (item keyring.Item, err error) {
	path, err := s.find(key)
	if err != nil {
		return item, err
	}
	var secret busSecret
	err = s.inSession(func(session dbus.ObjectPath) error {
		return s.call(path, secretAPI+"Item.GetSecret", session).Store(&secret)
	})
	if err == nil {
		_ = json.Unmarshal(secret.Value, &item) // an item that was edited gives no key, which is reported as damage
	}
	return item, err
}

func (s secretService) Set(item keyring.Item) error {
	data, err := json.Marshal(item)
	err = cmp.Or(err, s.unlock(s.collection, "Collection"))
	if err != nil {
		return err
	}
	properties := map[string]dbus.Variant{
		secretAPI + "Item.Label":      dbus.MakeVariant(item.Key),
		secretAPI + "Item.Attributes": dbus.MakeVariant(attributes(item.Key)),
	}
	return s.inSession(func(session dbus.ObjectPath) error {
		var created, prompt dbus.ObjectPath
		secret := busSecret{session, []byte{}, data, "text/plain"}
		if err := s.call(s.collection, secretAPI+"Collection.CreateItem", properties, secret, true).Store(&created, &prompt); err != nil {
			return err
		}
		return s.prompt(prompt)
	})
}

func (s secretService) Remove(key string) error {
	path, err := s.find(key)
	if err != nil {
		return err
	}
	var prompt dbus.ObjectPath
	if err := s.call(path, secretAPI+"Item.Delete").Store(&prompt); err != nil {
		return err
	}
	return s.prompt(prompt)
}

func attributes(key string) map[string]string { return map[string]string{"profile": key} }

// find returns the item, unlocked. It searches no locked collection, which in
// KWallet and KeePassXC would raise a dialog.
func (s secretService) find(key string) (dbus.ObjectPath, error) {
	item, err := s.search(s.collection, key)
	if errors.Is(err, keyring.ErrKeyNotFound) || errors.Is(err, ErrLocked) {
		// KeePassXC's default collection is whichever database is in front.
		others, _ := s.property(servicePath, "Service", "Collections")
		paths, _ := others.Value().([]dbus.ObjectPath)
		for _, other := range slices.DeleteFunc(paths, func(path dbus.ObjectPath) bool { return path == s.collection }) {
			if found, missing := s.search(other, key); missing == nil {
				item, err = found, nil
			}
		}
	}
	if errors.Is(err, ErrLocked) {
		err = s.unlock(s.collection, "Collection")
		if err == nil {
			item, err = s.search(s.collection, key)
		}
	}
	if err != nil {
		return "", err
	}
	// KeePassXC keeps each item locked until the person allows this program.
	return item, s.unlock(item, "Item")
}

func (s secretService) search(collection dbus.ObjectPath, key string) (dbus.ObjectPath, error) {
	if err := s.unlocked(collection, "Collection"); err != nil {
		return "", err
	}
	var items []dbus.ObjectPath
	err := s.call(collection, secretAPI+"Collection.SearchItems", attributes(key)).Store(&items)
	if err != nil || len(items) == 0 {
		return "", cmp.Or(err, keyring.ErrKeyNotFound)
	}
	return items[0], nil
}

// unlocked returns nil if a collection or an item is.
func (s secretService) unlocked(path dbus.ObjectPath, kind string) error {
	locked, err := s.property(path, kind, "Locked")
	if err == nil && locked.Value() != false {
		return errNotUnlocked
	}
	return err
}

func (s secretService) unlock(path dbus.ObjectPath, kind string) error {
	if err := s.unlocked(path, kind); !errors.Is(err, ErrLocked) || !s.dialogs {
		return err
	}
	var done []dbus.ObjectPath
	var prompt dbus.ObjectPath
	if err := s.call(servicePath, secretAPI+"Service.Unlock", []dbus.ObjectPath{path}).Store(&done, &prompt); err != nil {
		return err
	}
	if err := s.prompt(prompt); err != nil {
		return err
	}
	return s.unlocked(path, kind)
}

// prompt lets the service ask the person what it needs to, and waits for the end of that.
func (s secretService) prompt(path dbus.ObjectPath) error {
	if path == noObject {
		return nil
	}
	if !s.dialogs {
		s.dismiss(path)
		return errNotUnlocked
	}
	signals := make(chan *dbus.Signal, 16)
	s.conn.Signal(signals)
	defer s.conn.RemoveSignal(signals)
	// The signal is broadcast, so only a subscriber gets it. The bus takes calls in order.
	rule := "type='signal',interface='" + secretAPI + "Prompt',member='Completed',path='" + string(path) + "'"
	s.conn.BusObject().Go("org.freedesktop.DBus.AddMatch", dbus.FlagNoReplyExpected, nil, rule)
	defer s.conn.BusObject().Go("org.freedesktop.DBus.RemoveMatch", dbus.FlagNoReplyExpected, nil, rule)
	// A service may answer this call only once its dialog has closed.
	shown := s.conn.Object(serviceName, path).Go(secretAPI+"Prompt.Prompt", 0, make(chan *dbus.Call, 1), "").Done

	wait := answerWait // with no display, as over SSH, nobody would see the dialog
	if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" {
		wait = dialogWait
	}
	for limit := time.After(wait); ; {
		select {
		case call := <-shown:
			if call.Err != nil {
				return errNotUnlocked
			}
		case signal, open := <-signals:
			if open && (signal.Path != path || len(signal.Body) == 0) {
				continue
			}
			if !open || signal.Body[0] != false { // dismissed
				return errNotUnlocked
			}
			return nil
		case <-limit:
			s.dismiss(path)
			return errNotUnlocked
		}
	}
}

func (s secretService) dismiss(prompt dbus.ObjectPath) {
	s.conn.Object(serviceName, prompt).Go(secretAPI+"Prompt.Dismiss", dbus.FlagNoReplyExpected, nil)
}

// inSession runs do in a session with no encryption of its own, since the bus is the user's.
func (s secretService) inSession(do func(session dbus.ObjectPath) error) error {
	var output dbus.Variant
	var session dbus.ObjectPath
	if err := s.call(servicePath, secretAPI+"Service.OpenSession", "plain", dbus.MakeVariant("")).Store(&output, &session); err != nil {
		return err
	}
	defer s.conn.Object(serviceName, session).Go(secretAPI+"Session.Close", dbus.FlagNoReplyExpected, nil)
	return do(session)
}

func (s secretService) property(path dbus.ObjectPath, kind, name string) (value dbus.Variant, err error) {
	err = s.call(path, "org.freedesktop.DBus.Properties.Get", secretAPI+kind, name).Store(&value)
	return value, err
}

// call is for a method that shows no dialog, and so has to answer soon.
func (s secretService) call(path dbus.ObjectPath, method string, args ...any) *dbus.Call {
	call, err := within(answerWait, func() (*dbus.Call, error) {
		return s.conn.Object(serviceName, path).Call(method, 0, args...), nil
	})
	if err != nil {
		return &dbus.Call{Err: err}
	}
	return call
}
