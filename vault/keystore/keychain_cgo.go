//go:build darwin && cgo

package keystore

/*
#cgo CFLAGS: -Wno-deprecated-declarations
#cgo LDFLAGS: -framework CoreFoundation -framework Security
#include <Security/Security.h>

static void allowDialogs(int allowed) { SecKeychainSetUserInteractionAllowed(allowed != 0); }
*/
import "C"

func allowKeychainDialogs(allowed bool) {
	if allowed {
		C.allowDialogs(1)
	} else {
		C.allowDialogs(0)
	}
}
