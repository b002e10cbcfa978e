package kit

// Reader keeps something up to date with one background reading at a time.
type Reader struct {
	shell          *Shell
	begin          func() (work, then func())
	reading, stale bool
}

// NewReader returns a reader. begin and then run on the window's goroutine, and work off it.
func (s *Shell) NewReader(begin func() (work, then func())) *Reader {
	return &Reader{shell: s, begin: begin}
}

// Run starts a reading. If one is under way, another follows it.
func (r *Reader) Run() {
	r.stale = r.reading
	if r.reading {
		return
	}
	r.reading = true
	work, then := r.begin()
	r.shell.start(func() Then {
		work()
		return func() {
			then()
			r.reading = false
			if r.stale {
				r.Run()
			}
		}
	})
}
