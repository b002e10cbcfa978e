// Package scenario drives the window's real model in tests, as a person would:
//
//	s.Press("4", "enter").See("REAL VALUE").Press("n").See("denied")
//
// Every frame is checked to fit the screen. With HUSH_FRAMES set to a folder,
// each frame that a test waits for is saved there at several sizes.
package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"hush/ui/kit"
)

const patience = 40 * time.Second

// Model is a window that has not been started.
type Model interface {
	tea.Model
	Close()
}

// Session is a running window.
type Session struct {
	t        testing.TB
	model    Model
	messages chan tea.Msg
	ended    chan struct{}
	size     tea.WindowSizeMsg
	frame    string
	saved    int
	quit     bool
}

// Start runs model at 100x30 until the test ends.
func Start(t testing.TB, model Model) *Session {
	s := &Session{t: t, model: model, messages: make(chan tea.Msg), ended: make(chan struct{})}
	t.Cleanup(s.Close)
	s.run(model.Init())
	return s.Resize(100, 30)
}

// Close closes the window, if it is still open.
func (s *Session) Close() {
	select {
	case <-s.ended:
	default:
		close(s.ended)
		s.model.Close()
	}
}

// Resize changes the terminal's size.
func (s *Session) Resize(width, height int) *Session {
	s.size = tea.WindowSizeMsg{Width: width, Height: height}
	return s.Send(s.size)
}

// Press presses keys by name: "d", "enter", "space", "ctrl+g".
func (s *Session) Press(names ...string) *Session {
	s.t.Helper()
	for _, name := range names {
		switch {
		case name == "space":
			s.Type(" ")
		case len([]rune(name)) == 1:
			s.Type(name)
		default:
			s.Send(kit.Key{Name: name})
		}
	}
	return s
}

// Type types text, all of it arriving at once.
func (s *Session) Type(text string) *Session {
	s.t.Helper()
	for i, word := range strings.Split(text, " ") {
		if i > 0 {
			s.Send(tea.KeyMsg{Type: tea.KeySpace})
		}
		s.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)})
	}
	return s
}

// Paste pastes text.
func (s *Session) Paste(text string) *Session { return s.Send(kit.Key{Name: kit.Paste, Text: text}) }

// Click clicks on the first place that shows text.
func (s *Session) Click(text string) *Session { return s.Point(text, tea.MouseButtonLeft) }

// Point uses a mouse button or the wheel on the first place that shows text.
func (s *Session) Point(text string, button tea.MouseButton) *Session {
	s.t.Helper()
	for y, line := range strings.Split(s.See(text).Screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return s.Send(tea.MouseMsg{X: kit.Width(before), Y: y, Button: button, Action: tea.MouseActionPress})
		}
	}
	return s
}

// See waits until the screen shows every text. A run of spaces matches any other.
func (s *Session) See(texts ...string) *Session {
	s.t.Helper()
	s.Until(fmt.Sprintf("to see %q", texts), func() bool {
		for _, text := range texts {
			if !s.shows(text) {
				return false
			}
		}
		return true
	})
	return s.save()
}

// Gone waits until the screen does not show text.
func (s *Session) Gone(text string) *Session {
	s.t.Helper()
	return s.Until(fmt.Sprintf("for %q to go", text), func() bool { return !s.shows(text) })
}

// Lacks fails if the screen shows text now.
func (s *Session) Lacks(text string) *Session {
	s.t.Helper()
	if s.shows(text) {
		s.t.Fatalf("the screen shows %q:\n%s", text, s.Screen())
	}
	return s
}

// Quits waits until the window asks to quit, and closes it.
func (s *Session) Quits() {
	s.t.Helper()
	s.Until("for the window to quit", func() bool { return s.quit }).Close()
}

// Wait lets the window run for a while.
func (s *Session) Wait(duration time.Duration) *Session {
	end := time.Now().Add(duration)
	return s.Until("for time to pass", func() bool { return time.Now().After(end) })
}

// Until lets the window run until done reports true.
func (s *Session) Until(what string, done func() bool) *Session {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited %s; the screen is:\n%s", what, s.Screen())
		}
		select {
		case msg := <-s.messages:
			s.Send(msg)
		case <-time.After(5 * time.Millisecond):
		}
	}
	return s
}

// Screen returns the text on the screen, without styles.
func (s *Session) Screen() string { return ansi.Strip(s.frame) }

// Send delivers a message and draws the next frame.
func (s *Session) Send(msg tea.Msg) *Session {
	s.t.Helper()
	switch msg := msg.(type) {
	case nil:
	case tea.QuitMsg:
		s.quit = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.run(cmd)
		}
	default:
		_, cmd := s.model.Update(msg)
		s.run(cmd)
		s.frame = s.model.View()
		lines := strings.Split(s.frame, "\n")
		for _, line := range lines {
			if kit.Width(line) > s.size.Width || len(lines) > s.size.Height {
				s.t.Fatalf("the frame does not fit %dx%d:\n%s", s.size.Width, s.size.Height, s.Screen())
			}
		}
	}
	return s
}

func (s *Session) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		select {
		case s.messages <- cmd():
		case <-s.ended:
		}
	}()
}

func (s *Session) shows(text string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return strings.Contains(squeeze(s.Screen()), squeeze(text))
}

func (s *Session) save() *Session {
	folder, size := os.Getenv("HUSH_FRAMES"), s.size
	if folder == "" {
		return s
	}
	s.saved++
	for _, at := range [][2]int{{60, 20}, {80, 24}, {200, 50}} {
		name := fmt.Sprintf("%s-%02d-%dx%d.txt", strings.ReplaceAll(s.t.Name(), "/", "-"), s.saved, at[0], at[1])
		if err := os.WriteFile(filepath.Join(folder, name), []byte(s.Resize(at[0], at[1]).frame+"\n"), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	return s.Resize(size.Width, size.Height)
}
