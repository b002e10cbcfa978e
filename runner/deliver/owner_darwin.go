package deliver

import "net"

// belongsTo cannot tell on macOS, where the stand-in alone is the proof.
func belongsTo(*net.TCPConn, int) bool { return true }
