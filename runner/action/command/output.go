package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"hush/runner/action"
	"hush/runner/proc"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/setfile"
)

// patience is brief, since a command that does not hold a secret only passes it on from a file, and at speed.
const patience = 100 * time.Millisecond

// output masks a command's streams.
type output struct {
	e       *action.Execution
	request *Request
	piped   []*mask.Writer // on their way to a file or pipe
	screen  *mask.Writer
	stdout  binarySniffer // behind the first of piped
	// With a capture, stdout is the new value, and stderr waits until that can be masked too.
	captured, withheld *limitedBuffer
}

func newOutput(e *action.Execution, run *Request, spec *proc.Spec) *output {
	out, matcher := &output{e: e, request: run}, e.Matcher()
	if spec.Terminal != nil {
		terminal := *spec.Terminal
		terminal.Stdin = terminal.Stdin && run.Stdin == ""
		terminal.Stdout, terminal.Stderr = terminal.Stdout && run.Capture == "", terminal.Stderr && run.Capture == ""
		out.screen = matcher.NewWriter(orDiscard(e.Streams.Screen))
		out.screen.Patience = 0 // what is typed must show
		spec.Terminal, spec.Screen = &terminal, out.screen
	}
	if run.Capture != "" {
		out.captured, out.withheld = &limitedBuffer{closes: true}, &limitedBuffer{}
		spec.Stdout, spec.Stderr = out.captured, out.withheld
		return out
	}
	out.stdout.to = orDiscard(e.Streams.Stdout)
	spec.Stdout = out.pipe(&out.stdout)
	spec.Stderr = spec.Stdout
	if !run.OneOutput {
		spec.Stderr = out.pipe(e.Streams.Stderr)
	}
	return out
}

func (o *output) pipe(to io.Writer) io.Writer {
	writer := o.e.Matcher().NewWriter(orDiscard(to))
	writer.Patience = patience
	o.piped = append(o.piped, writer)
	if o.e.Plan.Caller.Tool {
		return &uncoloured{to: writer}
	}
	return writer
}

// finish flushes the streams, and says what was masked.
func (o *output) finish(result *action.Result) (err error) {
	run := o.request
	if o.captured != nil {
		o.e.Hide(mask.Secret{Name: run.Capture, Value: sets.TrimInput(o.captured.data.String())})
		to := o.e.Streams.Stderr
		if run.OneOutput {
			to = o.e.Streams.Stdout
		}
		// Cut output could end in a piece of the value, so it is dropped whole.
		if !o.withheld.over && !o.captured.over {
			_, err = o.withheld.data.WriteTo(o.pipe(to))
		}
	}
	for _, writer := range o.piped {
		err = errors.Join(err, writer.Close())
		result.Masked = append(result.Masked, writer.Names()...)
	}
	if piped := sorted(result.Masked); len(piped) > 0 && !o.e.Plan.Caller.Tool {
		note := fmt.Sprintf("masked %s on the way to a file or pipe; a command that must write a real value has to write the file itself", vault.Some(piped))
		if data, names := run.dataIn(&o.stdout), o.piped[0].Names(); data != "" && len(names) > 0 && o.captured == nil {
			note = fmt.Sprintf("masking %s has damaged %s; have the command write the file itself: use its option for that, or run sh -c 'COMMAND > FILE'", vault.Some(names), data)
			result.Exit = cmp.Or(result.Exit, exitOwnFailure)
		}
		result.Note(note)
	}
	if o.screen != nil {
		err = errors.Join(err, o.screen.Close())
		result.Masked = append(result.Masked, o.screen.Names()...)
	}
	result.Masked = sorted(result.Masked)
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader has all that it wanted
	}
	return err
}

// capture stores the command's stdout, if that was asked for.
func (o *output) capture(result *action.Result) error {
	switch {
	case o.captured == nil:
		return nil
	case o.captured.over:
		return problem.New("the command ran, but printed more than 1 MiB, so nothing was captured", "make it print the credential alone")
	case result.Exit != 0:
		result.Note("the command failed, so nothing was captured; its stdout is not shown")
		return nil
	}
	value := sets.TrimInput(o.captured.data.String())
	if value == "" {
		return problem.New("the command ran, but printed nothing on stdout, so nothing was captured", "make it print the credential there")
	}
	if name := o.boundSecretIn(value); name != "" {
		return problem.New("the command ran, but printed "+name+", so nothing was captured: a copy would escape that secret's hosts", "make it print the new credential alone")
	}
	return o.e.Capture(result, o.request.Capture, value)
}

// boundSecretIn names a secret with hosts that text holds, if there is one.
func (o *output) boundSecretIn(text string) (found string) {
	bound := slices.DeleteFunc(slices.Clone(o.e.Hidden()), func(hidden mask.Secret) bool {
		secret, stored := o.e.Plan.Layers.Secret(hidden.Name)
		return !stored || len(secret.Hosts) == 0
	})
	_ = mask.NewFinder(bound).Find(strings.NewReader(text), func(name string, _ int) { found = name })
	return found
}

// limitedBuffer keeps up to one value's worth of bytes, and swallows the rest.
type limitedBuffer struct {
	data bytes.Buffer
	over bool
	// closes ends the stream at the limit, as a reader that has gone does.
	closes bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	b.over = b.over || b.data.Len()+len(p) > setfile.MaxValue+len("\r\n")
	if !b.over {
		b.data.Write(p)
	} else if b.closes {
		return 0, syscall.EPIPE
	}
	return len(p), nil
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}
