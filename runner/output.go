package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"hush/runner/proc"
	"hush/scan/mask"
	"hush/sets"
	"hush/vault"
	"hush/vault/problem"
	"hush/vault/secret"
	"hush/vault/setfile"
)

// output masks a command's streams.
type output struct {
	use    *use
	piped  []*mask.Writer // on their way to a file or pipe
	screen *mask.Writer
	// With a capture, stdout is the new value, and stderr waits until that can be masked too.
	captured, withheld *limitedBuffer
}

func (u *use) newOutput(spec *proc.Spec) *output {
	out, run := &output{use: u}, u.plan.Request.Run
	matcher := u.masker()
	if spec.Terminal != nil {
		terminal := *spec.Terminal
		terminal.Stdin = terminal.Stdin && run.Stdin == ""
		terminal.Stdout, terminal.Stderr = terminal.Stdout && run.Capture == "", terminal.Stderr && run.Capture == ""
		out.screen = matcher.NewWriter(orDiscard(u.streams.Screen))
		spec.Terminal, spec.Screen = &terminal, out.screen
	}
	if run.Capture != "" {
		out.captured, out.withheld = &limitedBuffer{}, &limitedBuffer{}
		spec.Stdout, spec.Stderr = out.captured, out.withheld
		return out
	}
	spec.Stdout = out.pipe(u.streams.Stdout)
	if spec.Stderr = spec.Stdout; !run.OneOutput {
		spec.Stderr = out.pipe(u.streams.Stderr)
	}
	return out
}

func (o *output) pipe(to io.Writer) *mask.Writer {
	writer := o.use.masker().NewWriter(orDiscard(to))
	o.piped = append(o.piped, writer)
	return writer
}

// finish flushes the streams, and says what was masked.
func (o *output) finish(result *Result) (err error) {
	run := o.use.plan.Request.Run
	if o.captured != nil {
		o.use.hide(mask.Secret{Name: run.Capture, Value: sets.TrimInput(o.captured.data.String())})
		to := o.use.streams.Stderr
		if run.OneOutput {
			to = o.use.streams.Stdout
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
	if piped := distinct(result.Masked); len(piped) > 0 && !o.use.plan.Request.Caller.Tool {
		result.Notes = append(result.Notes, fmt.Sprintf("masked %s on the way to a file or pipe; a command that must write a real value has to write the file itself", vault.Some(piped)))
	}
	if o.screen != nil {
		err = errors.Join(err, o.screen.Close())
		result.Masked = append(result.Masked, o.screen.Names()...)
	}
	result.Masked = distinct(result.Masked)
	if errors.Is(err, syscall.EPIPE) {
		return nil // the reader has all that it wanted
	}
	return err
}

// capture stores the command's stdout, if that was asked for.
func (o *output) capture(result *Result) error {
	switch {
	case o.captured == nil:
		return nil
	case result.Exit != 0:
		result.Notes = append(result.Notes, "the command failed, so nothing was captured; its stdout is not shown")
		return nil
	case o.captured.over:
		return problem.New("the command ran, but printed more than 1 MiB, so nothing was captured", "make it print the credential alone")
	}
	value := sets.TrimInput(o.captured.data.String())
	if value == "" {
		return problem.New("the command ran, but printed nothing on stdout, so nothing was captured", "make it print the credential there")
	}
	if name := o.use.boundSecretIn(value); name != "" {
		return problem.New("the command ran, but printed "+name+", so nothing was captured: a copy would escape that secret's hosts", "make it print the new credential alone")
	}
	return o.use.capture(result, o.use.plan.Request.Run.Capture, value)
}

// boundSecretIn names a secret with hosts that text holds, if there is one.
func (u *use) boundSecretIn(text string) (found string) {
	bound := slices.DeleteFunc(slices.Clone(u.hidden), func(hidden mask.Secret) bool {
		secret, stored := u.plan.Layers.Secret(hidden.Name)
		return !stored || len(secret.Hosts) == 0
	})
	_ = mask.NewFinder(bound).Find(strings.NewReader(text), func(name string, _ int) { found = name })
	return found
}

func (u *use) capture(result *Result, name, value string) error {
	saved, err := u.gate.sets.Add(sets.Target{Project: u.plan.Project}, sets.New{Name: name, Value: secret.New(value), MustBeNew: true})
	if err != nil {
		return fmt.Errorf("the work was done, but %s was not stored, and is shown to nobody: %w", name, err)
	}
	result.Saved, result.SavedIn = saved.Added, saved.Set.Name
	result.Notes = slices.Concat(result.Notes, []string{fmt.Sprintf("captured %s into set %q (not shown)", name, saved.Set.Name)}, saved.Notices)
	return nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// limitedBuffer keeps up to one value's worth of bytes, and swallows the rest.
type limitedBuffer struct {
	data bytes.Buffer
	over bool
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.over = b.over || b.data.Len()+len(p) > setfile.MaxValue+len("\r\n"); !b.over {
		b.data.Write(p)
	}
	return len(p), nil
}
