package check

import (
	"context"
	"errors"
	"sync"
	"time"

	"hush/scan"
	"hush/scan/leaks"
	"hush/scan/mask"
	"hush/sets"
	"hush/ui/kit"
)

// What a check that nobody asked for may cost.
const (
	unaskedTime    = 1500 * time.Millisecond
	unaskedSecrets = 500
)

var (
	errLarge   = errors.New("there is too much to check unasked")
	errKeyAway = errors.New("it needs your key")
	errStopped = errors.New("you stopped it")
)

// check is one of the four checks, and its latest result.
type check struct {
	name, key, about string
	scope            leaks.Scope // empty for the check of the code

	cancel   context.CancelFunc // set while it runs
	asked    bool               // the person started this run
	wanted   bool               // the person has had the code read to its end, so it follows the names with no time limit
	large    bool               // an unasked run ran out of time
	runs     int
	progress int

	result
}

type result struct {
	at         time.Time // zero unless there is a report
	needs      scan.Report
	leaks      leaks.Report
	secrets    int      // how many values were looked for
	closed     []string // sets that did not open
	unsearched string   // why the search is incomplete, if one of them is the project's
	err        error
}

// start runs a check, in place of an unasked run that is under way.
func (p *Pane) start(c *check, asked bool) {
	if c.cancel != nil && c.asked {
		return
	}
	if c.cancel != nil {
		c.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel, c.asked, c.progress = cancel, asked, 0
	c.runs++
	run := c.runs
	job := job{manager: p.app.Sets, keyInUse: p.app.KeyInUse.RLocker(), project: p.app.Now.Project, names: p.app.Now.Gives.Filled(), scope: c.scope, limited: !asked && !c.wanted}
	if asked {
		job.progress = func(files int) {
			p.shell.Post(func() {
				c.progress = files
				p.fill()
			})
		}
		p.fill()
	}
	var found result
	p.shell.Try("", func() (err error) {
		found, err = job.run(ctx)
		return err
	}, func(err error) {
		cancel()
		if run == c.runs {
			p.finish(c, found, err)
		}
	})
}

func (p *Pane) finish(c *check, found result, err error) {
	c.cancel = nil
	switch {
	case err == nil:
		c.result, c.wanted = found, c.wanted || c == p.code && c.asked && found.needs.Partial == ""
		c.at = time.Now()
	case errors.Is(err, context.Canceled) && len(found.leaks.Leaks) > 0:
		c.result = found
		c.at, c.leaks.Partial = time.Now(), errStopped.Error()
	case errors.Is(err, context.Canceled):
		c.err = errStopped
	case errors.Is(err, kit.ErrCancelled):
		c.err = errKeyAway
	case c.asked || c.at.IsZero():
		c.err = err
	}
	c.large = c.large || errors.Is(err, errLarge)
	p.fill()
	p.secrets.ShowFindings(p.findings())
}

// job is one run of a check, off the window's goroutine.
type job struct {
	manager  *sets.Manager
	keyInUse sync.Locker
	project  sets.Project
	names    []string
	scope    leaks.Scope
	limited  bool
	progress func(files int)
}

func (j job) run(ctx context.Context) (found result, err error) {
	if j.limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, unaskedTime, errLarge)
		defer cancel()
	}
	if j.scope == "" {
		found.needs, err = scan.Needs(ctx, j.project.Root(), scan.Options{Have: j.names, Packages: j.manager.PackageNames(j.project, ""), Progress: j.progress})
		return found, err
	}
	secrets, err := j.secrets(&found)
	finder := mask.NewFinder(secrets)
	found.secrets = len(finder.Names())
	if err != nil || found.secrets == 0 {
		return found, err
	}
	found.leaks, err = leaks.Scan(ctx, j.project.Root(), secrets, leaks.Options{Scope: j.scope, Progress: j.progress, Searcher: finder})
	return found, err
}

func (j job) secrets(found *result) (secrets []mask.Secret, err error) {
	if j.limited {
		j.keyInUse.Lock()
		defer j.keyInUse.Unlock()
	}
	if j.limited && !j.manager.Vault.Keys.Unprompted() {
		return nil, errKeyAway
	}
	entries, closed, err := j.manager.Everything(j.project)
	found.closed, found.unsearched = sets.Layers{Sets: closed}.SetNames(), j.manager.Unsearched(j.project, closed)
	return mask.Stored(entries), err
}
