package deliver

import (
	"encoding/binary"
	"net"

	"golang.org/x/sys/unix"
)

// socketID is the kernel's inet_diag_sockid.
type socketID struct {
	SourcePort, DestinationPort [2]byte
	Source, Destination         [16]byte
	Interface                   uint32
	Cookie                      [2]uint32
}

// ownerQuery is a netlink header and an inet_diag_req_v2.
type ownerQuery struct {
	Header                     unix.NlMsghdr
	Family, Protocol, Ext, Pad uint8
	States                     uint32
	ID                         socketID
}

// ownerReply is a netlink header and an inet_diag_msg.
type ownerReply struct {
	Header                        unix.NlMsghdr
	Family, State, Timer, Retrans uint8
	ID                            socketID
	Expires, RQueue, WQueue       uint32
	UID, Inode                    uint32
}

// belongsTo asks the kernel who owns the other end of a loopback connection.
// Where the kernel has no socket diagnostics, the stand-in alone is the proof.
func belongsTo(conn *net.TCPConn, uid int) bool {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err == unix.EPROTONOSUPPORT || err == unix.EAFNOSUPPORT //nolint:errorlint // a bare errno
	}
	defer unix.Close(fd)
	peer, local := conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr)
	if owner, found := ownerOf(fd, peer, local); found {
		return owner == uid
	}
	_, supported := ownerOf(fd, local, peer)
	return !supported
}

func ownerOf(fd int, source, destination *net.TCPAddr) (uid int, found bool) {
	const anyValue = ^uint32(0)
	query := ownerQuery{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: anyValue, ID: socketID{Cookie: [2]uint32{anyValue, anyValue}}}
	query.Header = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(query.ID.SourcePort[:], uint16(source.Port))
	binary.BigEndian.PutUint16(query.ID.DestinationPort[:], uint16(destination.Port))
	copy(query.ID.Source[:], source.IP.To4())
	copy(query.ID.Destination[:], destination.IP.To4())
	message, _ := binary.Append(nil, binary.NativeEndian, query) // all its fields have a fixed size
	if _, err := unix.Write(fd, message); err != nil {
		return 0, false
	}
	buffer := make([]byte, 1024)
	n, err := unix.Read(fd, buffer)
	if err != nil {
		return 0, false
	}
	var reply ownerReply
	_, err = binary.Decode(buffer[:n], binary.NativeEndian, &reply)
	return int(reply.UID), err == nil && reply.Header.Type == unix.SOCK_DIAG_BY_FAMILY
}
