package walk

import (
	"sync/atomic"
	"time"

	"hush/vault/crash"
)

// Meter counts files and reports the count ten times a second.
type Meter struct {
	files      atomic.Int64
	stop, done chan struct{}
}

// NewMeter starts a meter. progress may be nil; it is called from one
// goroutine, and never after Stop has returned.
func NewMeter(progress func(files int)) *Meter {
	m := &Meter{stop: make(chan struct{}), done: make(chan struct{})}
	if progress == nil {
		close(m.done)
		return m
	}
	crash.Go(func() {
		defer close(m.done)
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				progress(int(m.files.Load()))
			case <-m.stop:
				return
			}
		}
	})
	return m
}

// Add counts one file. A nil meter counts nothing.
func (m *Meter) Add() {
	if m != nil {
		m.files.Add(1)
	}
}

// Stop ends the reports and returns the count.
func (m *Meter) Stop() int {
	close(m.stop)
	<-m.done
	return int(m.files.Load())
}
