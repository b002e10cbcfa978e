package confine

import "syscall"

// Namespaces does nothing: macOS has none.
func Namespaces(*syscall.SysProcAttr) {}

// MapIDs fails.
func (*Plan) MapIDs(int) error { return syscall.ENOTSUP }

// Enter fails.
func (*Plan) Enter(*syscall.SysProcAttr, int) error { return syscall.ENOTSUP }

// Marked reports false.
func Marked(int) bool { return false }
