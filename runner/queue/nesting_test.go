package queue

import (
	"os"
	"testing"
	"testing/synctest"

	"hush/runner"
)

func TestAnInnerRunThatComesFirstWaitsForItsOutersPID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := make(chan struct{})
		outer := &entry{approval: &runner.Approval{}, starting: started}
		q, found := &Queue{entries: []*entry{outer}}, make(chan *runner.Approval)
		go func() { found <- q.outerRun(os.Getpid()) }()
		synctest.Wait()
		outer.root = os.Getpid()
		close(started)
		if <-found != outer.approval {
			t.Error("the outer run was missed")
		}
	})
}
