package proc

import (
	"errors"
	"io"
	"os"
	"reflect"

	"hush/scan/mask"
	"hush/vault/crash"
)

// streams connects a command's standard files and terminal to a Spec.
type streams struct {
	files       map[int]*os.File // as the command gets them
	tty, master *os.File         // the two ends of its pty, if it has one
	commandEnds []*os.File       // opened only to be handed over
	outputs     []*output
	input       io.Reader
	inputPipe   *os.File
}

// openStreams returns streams to be closed even if it fails.
func openStreams(spec Spec) (s *streams, err error) {
	s = &streams{files: map[int]*os.File{}}
	var terminal Terminal
	if spec.Terminal != nil {
		terminal = *spec.Terminal
		if s.master, s.tty, err = openPTY(terminal); err != nil {
			return s, err
		}
		s.commandEnds = append(s.commandEnds, s.tty)
		screen := &output{from: s.master, to: spec.Screen, isTerminal: true}
		if terminal.Stdout {
			screen.own = os.Stdout
		} else if terminal.Stderr {
			screen.own = os.Stderr
		}
		s.outputs = append(s.outputs, screen)
	}
	if s.files[0], err = s.openInput(spec.Stdin, terminal.Stdin); err != nil {
		return s, err
	}
	if s.files[1], err = s.openOutput(spec.Stdout, os.Stdout, terminal.Stdout); err != nil {
		return s, err
	}
	if !terminal.Stdout && !terminal.Stderr && samePointer(spec.Stdout, spec.Stderr) {
		s.files[2] = s.files[1]
	} else if s.files[2], err = s.openOutput(spec.Stderr, os.Stderr, terminal.Stderr); err != nil {
		return s, err
	}
	return s, s.addFiles(spec)
}

func samePointer(a, b io.Writer) bool {
	return reflect.ValueOf(a).Kind() == reflect.Pointer && a == b
}

func (s *streams) openInput(from io.Reader, isTerminal bool) (end *os.File, err error) {
	if file, isFile := from.(*os.File); isFile {
		return file, nil
	}
	switch {
	case from != nil:
		s.input = from
		end, s.inputPipe, err = os.Pipe()
	case isTerminal:
		return s.tty, nil
	default:
		end, err = os.Open(os.DevNull)
	}
	s.commandEnds = append(s.commandEnds, end)
	return end, err
}

func (s *streams) openOutput(to io.Writer, own *os.File, isTerminal bool) (*os.File, error) {
	if isTerminal {
		return s.tty, nil
	}
	from, end, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.commandEnds = append(s.commandEnds, end)
	s.outputs = append(s.outputs, &output{from: from, to: to, own: own})
	return end, nil
}

func (s *streams) closeCommandEnds() {
	for _, end := range s.commandEnds {
		_ = end.Close()
	}
}

func (s *streams) start() {
	for _, out := range s.outputs {
		out.start()
	}
	if s.input != nil {
		crash.Go(func() {
			_, _ = io.Copy(s.inputPipe, s.input) // a command need not read it all
			_ = s.inputPipe.Close()
		})
	}
}

// drain delivers what an ended command wrote, and closes s.
func (s *streams) drain(background func() []mask.Secret) (err error) {
	for _, out := range s.outputs {
		out.finishSoon(background != nil)
	}
	var open []*output
	for _, out := range s.outputs {
		err = errors.Join(err, <-out.done)
		if out.open {
			open = append(open, out)
		}
	}
	if len(open) > 0 {
		err = errors.Join(err, handOver(open, background()))
	}
	s.close()
	return err
}

func (s *streams) close() {
	_ = s.inputPipe.Close()
	for _, out := range s.outputs {
		_ = out.from.Close()
	}
}
