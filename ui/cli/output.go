package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"text/tabwriter"

	"golang.org/x/term"

	"hush/ui/inert"
	"hush/vault/problem"
)

// output writes data to stdout and talk to stderr, all of it made inert.
type output struct {
	stdout  *bufio.Writer
	stderr  io.Writer // nil for this process's
	midLine atomic.Bool
}

// jsonFlag is embedded by the commands that list something.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

func (o *output) data() *bufio.Writer {
	if o.stdout == nil {
		o.stdout = bufio.NewWriter(os.Stdout)
	}
	return o.stdout
}

func (o *output) talk() io.Writer {
	if o.stderr == nil {
		return os.Stderr
	}
	return o.stderr
}

// flush returns the first error of any write to stdout.
func (o *output) flush() error {
	if o.stdout == nil {
		return nil
	}
	return o.stdout.Flush()
}

// print writes one line of data.
func (o *output) print(format string, args ...any) {
	fmt.Fprintln(o.data(), inert.Line(fmt.Sprintf(format, args...)))
}

func (o *output) json(value any) error {
	encoder := json.NewEncoder(o.data())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table writes rows in aligned columns.
func (o *output) table(rows [][]string) {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(columns, inert.Line(cell), "\t")
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(o.data(), strings.TrimRight(line, " \n"))
	}
}

// say tells the person one line.
func (o *output) say(format string, args ...any) {
	o.startLine()
	fmt.Fprintln(o.talk(), inert.Line(fmt.Sprintf(format, args...)))
}

// notice is a line that may appear among another program's output.
func (o *output) notice(line string) {
	o.startLine()
	end := "\n"
	if o.stderr == nil && isTerminal(os.Stderr) {
		end = "\r\n" // a running command's terminal is raw
	}
	fmt.Fprint(o.talk(), "hush: ", inert.Line(line), end)
}

func (o *output) notices(lines []string) {
	for _, line := range lines {
		o.notice(line)
	}
}

func (o *output) notes(notes []problem.Problem) {
	for _, note := range notes {
		o.notice(problem.Line(&note))
	}
}

func (o *output) report(err error) {
	o.startLine()
	what, next := problem.Of(err).What, problem.Of(err).Next.In(problem.Op.Command)
	fmt.Fprintln(o.talk(), "hush:", strings.ReplaceAll(inert.Lines(what), "\n", "\n  "))
	if next != "" {
		fmt.Fprintln(o.talk(), "hint:", inert.Lines(next))
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// pick returns one of two words.
func pick(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
