package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"hush/sets"
	"hush/ui/inert"
	"hush/ui/kit"
	"hush/vault/crash"
	"hush/vault/keystore"
	"hush/vault/problem"
	"hush/vault/setfile"
)

const maxDots = 24

var (
	errInterrupted = errors.New("interrupted")
	// errCtrlC was typed in raw mode, so no process has had a signal.
	errCtrlC = fmt.Errorf("%w by ctrl+c", errInterrupted)
)

// hasTerminal reports whether a person can be asked, even with stdin redirected.
func hasTerminal() bool { return isTerminal(os.Stdin) || isTerminal(os.Stderr) }

// ask puts a question whose answer is one line.
func ask(question keystore.Question) (string, error) {
	return prompt{label: question.Text, secret: question.Secret}.run()
}

// askValue asks for a secret, which may be a paste of many lines.
func askValue(label string) (string, error) {
	return prompt{label: label, secret: true, lines: true}.run()
}

// readPassphrase takes a passphrase from a pipe, or else asks with fromTerminal.
func readPassphrase(fromTerminal func() (string, error)) (string, error) {
	if isTerminal(os.Stdin) {
		return fromTerminal()
	}
	return readPiped()
}

// readPiped reads a value from stdin, and just enough of one that is too large.
func readPiped() (string, error) {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, setfile.MaxValue+int64(len("\r\n")+1)))
	return sets.TrimInput(string(data)), err
}

// confirm asks for a yes. With nobody to ask, the answer is no.
func confirm(question string) (bool, error) {
	if !hasTerminal() {
		return false, nil
	}
	answer, err := ask(keystore.Question{Text: question + " [y/N]"})
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", err
}

// prompt reads in raw mode, because a cooked terminal cuts a line at 4,096 bytes.
type prompt struct {
	label  string
	secret bool
	lines  bool
}

func (p prompt) run() (string, error) {
	keyboard, screen, restore, err := rawTerminal()
	if err != nil {
		return "", problem.With(fmt.Errorf("cannot ask for input: %w", err), "run this command in a terminal")
	}
	defer restore()
	fmt.Fprint(screen, inert.Line(p.label), ": ")
	input, keys, shown := kit.Input{Secret: p.secret}, keyReader{tty: keyboard, lines: p.lines}, 0
	for {
		key, err := keys.next()
		switch {
		case key.Name == "ctrl+c":
			return "", errCtrlC
		case err != nil || key.Name == "ctrl+d" && input.Value() == "":
			return "", errInterrupted
		case key.Name == "enter" || key.Name == "ctrl+d":
			return input.Value(), nil
		}
		input.Press(key)
		echo := inert.Line(input.Value()[:min(len(input.Value()), 4*maxDots)])
		if p.secret {
			echo = strings.Repeat("●", min(utf8.RuneCountInString(input.Value()), maxDots))
		}
		fmt.Fprint(screen, strings.Repeat("\b", shown), echo, ansi.EraseLineRight)
		shown = ansi.StringWidth(echo)
	}
}

// rawTerminal takes the terminal until restore is called or hush is stopped.
func rawTerminal() (keyboard, screen *os.File, restore func(), err error) {
	keyboard, screen = os.Stdin, os.Stderr
	var tty *os.File
	if !isTerminal(keyboard) || !isTerminal(screen) {
		if tty, err = os.OpenFile("/dev/tty", os.O_RDWR, 0); err != nil {
			return nil, nil, nil, err
		}
		keyboard, screen = tty, tty
	}
	fd := int(keyboard.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		_ = tty.Close()
		return nil, nil, nil, err
	}
	stopped := make(chan os.Signal, 1)
	signal.Notify(stopped, syscall.SIGTERM, syscall.SIGINT)
	fmt.Fprint(screen, ansi.SetModeBracketedPaste)
	leave := func() {
		fmt.Fprint(screen, ansi.ResetModeBracketedPaste, "\r\n")
		_ = term.Restore(fd, cooked)
		signal.Stop(stopped)
	}
	crash.Go(func() {
		if received, ok := <-stopped; ok {
			leave()
			_ = syscall.Kill(os.Getpid(), received.(syscall.Signal))
		}
	})
	return keyboard, screen, func() { leave(); close(stopped); _ = tty.Close() }, nil
}
