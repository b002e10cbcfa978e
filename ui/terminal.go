package ui

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"hush/vault/crash"
	"hush/vault/problem"
)

const (
	saveTitle, restoreTitle = "\x1b[22;0t", "\x1b[23;0t"

	takeScreen = saveTitle + ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.ResetModeAutoWrap +
		ansi.SetModeBracketedPaste + ansi.SetModeMouseNormal + ansi.SetModeMouseExtSgr + ansi.RequestBackgroundColor
	// The screen is erased first, for terminals that have no alternate one.
	leaveScreen = ansi.ResetModeMouseExtSgr + ansi.ResetModeMouseNormal + ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap +
		ansi.EraseEntireScreen + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor + restoreTitle
)

// show runs a model on the terminal, and puts the terminal back however it
// ends. It paints the frames itself because bubbletea's renderer polls sixty
// times a second, which delays each key and keeps an idle window awake.
func show(model tea.Model, in, out *os.File) (err error) {
	defer crash.Catch(&err)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return problem.With(fmt.Errorf("the window needs a terminal: %w", err), "run hush in one, or use {}", problem.Do("status"))
	}
	restore := func() {
		_, _ = out.WriteString(leaveScreen)
		_ = term.Restore(int(in.Fd()), cooked)
	}
	defer restore()
	crash.OnExit(restore)
	defer crash.OnExit(nil)
	_, _ = out.WriteString(takeScreen)

	_, start := model.Update(sizeOf(out))
	screen, painted := &screen{Model: model, start: start, frames: make(chan frame, 1)}, make(chan struct{})
	crash.Go(func() {
		defer close(painted)
		paint(out, screen.frames)
	})
	defer func() {
		close(screen.frames)
		<-painted
	}()

	keyboard := &keyboard{source: in}
	program := tea.NewProgram(screen, tea.WithInput(keyboard), tea.WithoutRenderer(), tea.WithoutSignalHandler(), tea.WithoutCatchPanics())
	keyboard.send = program.Send
	crash.Go(func() {
		for {
			select {
			case <-painted:
				return
			case received := <-signals:
				if received == syscall.SIGWINCH {
					program.Send(sizeOf(out))
				} else {
					program.Quit()
				}
			}
		}
	})
	_, err = program.Run()
	if errors.Is(err, syscall.EIO) { // the terminal was closed
		return nil
	}
	return err
}

func sizeOf(terminal *os.File) tea.WindowSizeMsg {
	width, height, _ := term.GetSize(int(terminal.Fd()))
	if width == 0 || height == 0 { // a bare pty or a serial line
		width, height = 80, 24
	}
	return tea.WindowSizeMsg{Width: width, Height: height}
}

// screen hands each view of its model to the painter.
type screen struct {
	tea.Model
	start   tea.Cmd // what the model asked for before the program ran
	frames  chan frame
	resizes int
}

type frame struct {
	text    string
	resizes int
}

func (s *screen) Init() tea.Cmd { return tea.Batch(s.start, s.Model.Init()) }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, ok := msg.(tea.WindowSizeMsg); ok {
		s.resizes++
	}
	_, cmd := s.Model.Update(msg)
	return s, cmd
}

func (s *screen) View() string {
	next := frame{s.Model.View(), s.resizes}
	select {
	case <-s.frames: // a slow terminal skips to the latest frame
	default:
	}
	s.frames <- next
	return ""
}

// paint writes the lines that differ from the last frame's.
func paint(out io.Writer, frames <-chan frame) {
	var shown []string
	resizes := -1
	for next := range frames {
		var changes strings.Builder
		if next.resizes != resizes {
			shown, resizes = nil, next.resizes
			changes.WriteString(ansi.EraseEntireScreen)
		}
		lines := strings.Split(next.text, "\n")
		for i, line := range lines {
			if i >= len(shown) || line != shown[i] {
				changes.WriteString(ansi.CursorPosition(1, i+1) + ansi.EraseLineRight + line)
			}
		}
		shown = lines
		if changes.Len() > 0 {
			_, _ = io.WriteString(out, ansi.SetModeSynchronizedOutput+changes.String()+ansi.ResetModeSynchronizedOutput)
		}
	}
}
