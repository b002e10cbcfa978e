package kit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"hush/vault/crash"
)

// A save is several events, and a checkout is many.
const settleTime = 25 * time.Millisecond

// Watch calls changed soon after anything changes in the folders given to
// follow. Call follow on any goroutine, before each reading of those folders:
// one that does not exist yet is watched for from its nearest parent.
func (s *Shell) Watch(changed func()) (follow func(folders ...string), err error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return func(...string) {}, err
	}
	s.OnClose(func() { _ = watcher.Close() })
	var wanted sync.Map
	crash.Go(func() {
		var settled <-chan time.Time
		for {
			select {
			case event, open := <-watcher.Events:
				if !open {
					return
				}
				_, inside := wanted.Load(filepath.Dir(event.Name) + "/")
				_, onTheWay := wanted.Load(event.Name)
				if settled == nil && (inside || onTheWay) && event.Op != fsnotify.Chmod {
					settled = time.After(settleTime)
				}
			case <-watcher.Errors: // events were dropped
				settled = time.After(settleTime)
			case <-settled:
				settled = nil
				s.Post(changed)
			}
		}
	})
	return func(folders ...string) {
		for _, folder := range folders {
			wanted.Store(folder+"/", true)
			for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
				wanted.Store(folder, true)
				if err := watcher.Add(folder); !errors.Is(err, fs.ErrNotExist) {
					break
				}
			}
		}
	}, nil
}
