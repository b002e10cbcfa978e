package proxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"hush/runner/deliver"
	"hush/scan/mask"
)

func TestAWebSocketMessageTooLargeIsRefusedUnread(t *testing.T) {
	head := binary.BigEndian.AppendUint64([]byte{finalBit | 1, length64}, maxMessage+1)
	socket := &maskedSocket{host: bufio.NewReader(bytes.NewReader(head))}
	if _, err := io.ReadAll(socket); !errors.Is(err, errUnmaskable) {
		t.Errorf("got %v", err)
	}
}

// What has been masked and framed again reads back unchanged.
func FuzzWebSocket(f *testing.F) {
	const value = "FAKEq7Zr2mXv9LpT4wKd8NcY"
	f.Add([]byte("\x01\x0a" + value[:10] + "\x89\x01x\x80\x0e" + value[10:]))
	f.Add([]byte("\x82\x7e\x00\x18" + value))
	matcher := mask.New([]mask.Secret{{Name: "KEY", Value: value, Whole: true}})
	f.Fuzz(func(t *testing.T, frames []byte) {
		once, _ := io.ReadAll(&maskedSocket{host: bufio.NewReader(bytes.NewReader(frames)), matcher: matcher})
		twice, err := io.ReadAll(&maskedSocket{host: bufio.NewReader(bytes.NewReader(once)), matcher: matcher})
		if err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%q, then %q, %v", once, twice, err)
		}
	})
}

func TestUnfit(t *testing.T) {
	self, _ := os.Executable()
	for _, test := range []struct {
		program, runtime, system string
		unfit                    bool
	}{
		{"/project/gradlew", "gradlew", "linux", true},
		{"/usr/bin/node", "node", "linux", false},
		{"/usr/bin/python3", "python3", "linux", false},
		{"/usr/bin/python3", "python3", "darwin", true},
		{self, "test", "linux", false},
		{"/bin/sh", "sh", "darwin", false},
	} {
		if reason := unfit(deliver.Command{Program: test.program, Runtime: test.runtime}, test.system); (reason != "") != test.unfit {
			t.Errorf("%v: %q", test, reason)
		}
	}
}

func TestRunsShareACAForADay(t *testing.T) {
	at := func(later time.Duration) *authority {
		a, err := sharedAuthority(time.Now().Add(later))
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	if first := at(0); first != at(time.Hour) || first == at(authorityReuse) {
		t.Error("want the same CA after an hour, and another after a day")
	}
}
