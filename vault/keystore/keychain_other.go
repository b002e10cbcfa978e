//go:build !darwin || !cgo

package keystore

// allowKeychainDialogs is never called: such a build has no Keychain.
func allowKeychainDialogs(bool) {}
