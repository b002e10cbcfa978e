package proc

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"hush/runner/proc/leader"
	"hush/scan/mask"
	"hush/vault/crash"
)

// maskerName is what this program is called when it masks for a hush that has ended.
const maskerName = "hush-mask"

func init() {
	if len(os.Args) == 1 && os.Args[0] == maskerName {
		maskBackground()
		syscall.Exit(0)
	}
}

// handover is what a masker is sent. Its descriptors from 3 on are each stream's source and destination.
type handover struct {
	Secrets []sentSecret
	// Rests are the streams' unfinished lines.
	Rests [][]byte
}

// sentSecret has its value as bytes, since that need not be UTF-8.
type sentSecret struct {
	mask.Secret
	Value []byte
}

// handOver leaves the outputs that a background child holds open to a process of their own.
func handOver(outputs []*output, secrets []mask.Secret) error {
	var sent handover
	for _, secret := range secrets {
		sent.Secrets = append(sent.Secrets, sentSecret{secret, []byte(secret.Value)})
	}
	attr := &syscall.ProcAttr{Dir: "/", Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, out := range outputs {
		sent.Rests = append(sent.Rests, out.rest)
		control(out.from, func(fd int) { attr.Files = append(attr.Files, uintptr(fd), out.own.Fd()) })
	}
	_, link, err := leader.Again(maskerName, attr)
	if err == nil {
		defer link.Close()
		// This copy stays open until hush ends, so that the masker's output follows all of its own.
		_, err = unix.FcntlInt(link.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err == nil {
		_, err = link.Read(make([]byte, 1))
	}
	if err == nil {
		err = json.NewEncoder(link).Encode(sent)
	}
	if err != nil {
		return fmt.Errorf("cannot pass on the output of what the command left running: %w", err)
	}
	return nil
}

func maskBackground() {
	refuseDumps()
	var got handover
	if _, err := os.Stdin.Write([]byte{0}); err != nil || json.NewDecoder(os.Stdin).Decode(&got) != nil {
		return
	}
	var secrets []mask.Secret
	for _, sent := range got.Secrets {
		sent.Secret.Value = string(sent.Value)
		secrets = append(secrets, sent.Secret)
	}
	matcher := mask.New(secrets)
	_, _ = io.Copy(io.Discard, os.Stdin)
	var streams sync.WaitGroup
	for i, rest := range got.Rests {
		from, to := os.NewFile(uintptr(3+2*i), "from"), os.NewFile(uintptr(4+2*i), "to")
		streams.Go(crash.Guard(func() {
			masked := matcher.NewWriter(to)
			_, _ = masked.Write(rest)
			_, _ = io.Copy(masked, from) // a failure reaches the child as SIGPIPE
			_, _, _ = masked.Close(), from.Close(), to.Close()
		}))
	}
	streams.Wait()
}
