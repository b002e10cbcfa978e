package cli

// refuseDumps has nothing to do: macOS writes no core files by default, and
// asks for an administrator before one process may read another.
func refuseDumps() {}
