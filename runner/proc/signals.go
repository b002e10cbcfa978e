package proc

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"hush/vault/crash"
)

// fatalSignals end a Go program that does not catch them.
func fatalSignals() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM}
}

func harmlessSignals() []os.Signal {
	return []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM, syscall.SIGCONT, syscall.SIGWINCH, syscall.SIGPIPE}
}

func (c *Caller) catch(signals []os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) { // as under nohup; the command inherits that
			signal.Notify(c.signals, sig)
		}
	}
}

// catchEarly catches signals while the command is prepared, since the first catch of
// each waits for another thread. Until end is called, a fatal one is raised again.
func (c *Caller) catchEarly() (end func()) {
	ending, ended := make(chan struct{}), make(chan struct{})
	crash.Go(func() {
		defer close(ended)
		c.catch(slices.Concat(fatalSignals(), harmlessSignals()))
		for {
			select {
			case <-ending:
				return
			case sig := <-c.signals:
				if slices.Contains(fatalSignals(), sig) {
					signal.Stop(c.signals)
					_ = syscall.Kill(os.Getpid(), sig.(syscall.Signal))
					return
				}
			}
		}
	})
	return sync.OnceFunc(func() {
		close(ending)
		<-ended
	})
}
