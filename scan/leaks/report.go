package leaks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hush/scan/walk"
)

// Report is the result of a scan, ready for JSON. Its lists are never nil.
type Report struct {
	Scope   Scope         `json:"scope"`
	Root    string        `json:"root"` // what relative paths start from
	Files   int           `json:"files"`
	Leaks   []Leak        `json:"leaks"`             // by file, then line
	Omitted int           `json:"omitted,omitempty"` // repeats left out of Leaks
	Rotate  []string      `json:"rotate"`            // the names found, each once
	Unread  []walk.Unread `json:"unread"`
	Partial string        `json:"partial,omitempty"` // why the scan stopped early
}

// Leak is one place where a stored credential appears.
type Leak struct {
	Name   string `json:"name"`
	File   string `json:"file"` // from Report.Root; absolute for Agents
	Line   int    `json:"line"`
	Commit string `json:"commit,omitempty"` // the first commit in which the file held it
	Agent  string `json:"agent,omitempty"`
}

// Place returns file:line, after the short commit id if there is one.
func (l Leak) Place() string {
	if l.Commit != "" {
		return fmt.Sprintf("%.10s %s:%d", l.Commit, l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// Advice says what to do about the finds, or is "" if there are none.
func (r Report) Advice() string {
	if len(r.Rotate) == 0 {
		return ""
	}
	names := strings.Join(r.Rotate, ", ")
	switch r.Scope {
	case Staged:
		return "Take " + names + " out of these files and stage them again. Rotate any that was committed before."
	case History:
		return "Rotate " + names + " at the provider: rewriting history does not reach other clones."
	case Agents:
		return "Rotate " + names + " at the provider: what is in a transcript was sent to a model."
	default:
		return "Remove these copies. Rotate " + names + " if a file was committed, shared or read by an agent."
	}
}

// Past maxLeaks only the first place of each name in each file is kept, and no
// file gives more than maxRepeats places for a name. Memory stays bounded.
const (
	maxLeaks   = 20_000
	maxRepeats = 1000
)

// search is one scan in progress.
type search struct {
	searcher Searcher
	overlap  int64 // see overlapFor
	meter    *walk.Meter
	zstd     zstdPool

	mu     sync.Mutex
	report Report
}

// hits are the places of each name in one file.
type hits map[string]*places

type places struct {
	lines   []int
	omitted int
}

func (h hits) add(name string, line int) {
	switch p := h[name]; {
	case p == nil:
		h[name] = &places{lines: []int{line}}
	case line <= p.lines[len(p.lines)-1]: // seen again where two parts of a file overlap
	case len(p.lines) == maxRepeats:
		p.omitted++
	default:
		p.lines = append(p.lines, line)
	}
}

func (s *search) add(at Leak, found hits) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, p := range found {
		keep := min(len(p.lines), max(1, maxLeaks-len(s.report.Leaks)))
		s.report.Omitted += p.omitted + len(p.lines) - keep
		for _, line := range p.lines[:keep] {
			at.Name, at.Line = name, line
			s.report.Leaks = append(s.report.Leaks, at)
		}
	}
}

func (s *search) skip(file, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Unread = append(s.report.Unread, walk.Unread{File: file, Reason: reason})
}

func (s *search) finish() Report {
	r := s.report
	r.Files = s.meter.Stop()
	r.Rotate = []string{}
	var file, masked string
	for i, leak := range r.Leaks {
		// A file's name can hold a secret too. Its finds lie together.
		if leak.File != file {
			file, masked = leak.File, s.searcher.Mask(leak.File)
		}
		r.Leaks[i].File = masked
		r.Rotate = append(r.Rotate, leak.Name)
	}
	for i, unread := range r.Unread {
		r.Unread[i].File = s.searcher.Mask(unread.File)
	}
	r.Root = s.searcher.Mask(r.Root)
	slices.Sort(r.Rotate)
	r.Rotate = slices.Compact(r.Rotate)
	slices.SortFunc(r.Leaks, func(a, b Leak) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	r.Leaks = slices.Compact(r.Leaks)
	slices.SortFunc(r.Unread, func(a, b walk.Unread) int { return cmp.Compare(a.File, b.File) })
	r.Unread = slices.Compact(r.Unread)
	return r
}
