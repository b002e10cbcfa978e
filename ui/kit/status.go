package kit

import (
	"errors"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
)

const (
	messageTime = 8 * time.Second
	// Quick work shows no spinner, which would only flicker.
	spinnerDelay = 150 * time.Millisecond
)

// ErrCancelled means that the person closed a prompt, which needs no message.
var ErrCancelled = errors.New("cancelled")

type status struct {
	message  string
	tone     Tone
	said     int
	reminder string
	busy     []*string
	spinning bool
	frame    int
}

// Say shows plain text in the status line for a few seconds.
func (s *Shell) Say(tone Tone, text string) {
	s.status.said++
	s.status.message, s.status.tone = text, tone
	said := s.status.said
	s.After(messageTime, func() {
		if s.status.said == said {
			s.status.message = ""
		}
	})
}

// Fail shows an error and its next step in a dialog.
func (s *Shell) Fail(err error) {
	if errors.Is(err, ErrCancelled) {
		return
	}
	s.Show(&Page{Title: "That did not work", Tone: Bad, Body: func(sheet *Sheet) { sheet.Error(err) }})
}

// Remind sets what the status line says when nothing else is happening.
func (s *Shell) Remind(text string) { s.status.reminder = text }

// Status returns the status line: more than one if its text needs them.
func (s *Shell) Status(width int) []string {
	sheet := Sheet{Width: width}
	switch st := &s.status; {
	case st.frame > 0 && len(st.busy) > 0:
		frames := spinner.MiniDot.Frames
		sheet.Item(" "+Accent.Of(frames[st.frame%len(frames)])+" ", Plain, *st.busy[len(st.busy)-1]+"…")
	case st.message != "":
		sheet.Item(" ", st.tone, st.message)
	case s.Top() != nil: // a reminder names keys, which the dialog would take
		sheet.Text(Plain, "")
	default:
		sheet.Item(" ", Waiting, st.reminder)
	}
	return sheet.Lines
}

// spin shows label until finish is called. The spinner's timer runs only for
// that long, so an idle window never wakes.
func (s *Shell) spin(label string) (finish func()) {
	st := &s.status
	if label == "" {
		return func() {}
	}
	var turn func()
	turn = func() {
		st.spinning = len(st.busy) > 0
		if st.spinning {
			st.frame++
			s.After(spinner.MiniDot.FPS, turn)
		}
	}
	st.busy = append(st.busy, &label)
	if !st.spinning {
		st.spinning = true
		s.After(spinnerDelay, turn)
	}
	return func() {
		st.busy = slices.DeleteFunc(st.busy, func(busy *string) bool { return busy == &label })
		if len(st.busy) == 0 {
			st.frame = 0
		}
	}
}
