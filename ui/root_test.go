package ui

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	tea "github.com/charmbracelet/bubbletea"

	"hush/ui/kit"
	"hush/ui/scenario"
	"hush/vault/problem"
)

// words is a pane of numbered words.
type words struct {
	kit.List[string]
	name    string
	keys    []kit.Binding
	warning string
}

func (p *words) Title() (name, badge string) { return p.name, "" }
func (p *words) Keys() []kit.Binding         { return p.keys }
func (p *words) QuitWarning() string         { return p.warning }

func (p *words) Detail(sheet *kit.Sheet) (title, badge string) {
	for i := range 80 {
		sheet.Text(kit.Plain, fmt.Sprintf("about %s, line %d.", p.Cursor(), i))
	}
	return "details", ""
}

func wordWindow(rows int) (*Window, *words) {
	w := newWindow(io.Discard)
	w.header = func() (folder, sets, state string) { return "~/コード/shop", "shop", "" }
	for _, name := range []string{"one", "two", "three", "four", "five", "six"} {
		pane := &words{name: name}
		pane.ID = func(word string) string { return word }
		pane.Row = func(word string, width int) string {
			return kit.Fit(kit.Plain.Of(word+" 名前名前名前名前名前名前名前名前名前"), width)
		}
		items := make([]string, rows)
		for i := range items {
			items[i] = fmt.Sprintf("%s-%d", name, i)
		}
		pane.Set(items)
		w.panes = append(w.panes, pane)
	}
	return w, w.panes[0].(*words)
}

func TestMovingAndFiltering(t *testing.T) {
	w, _ := wordWindow(1000)
	s := scenario.Start(t, w).See("▸ one-0", "about one-0,")
	s.Type("jjj").See("▸ one-3", "4 of 1000").Press("G").See("▸ one-999")
	s.Press("tab").See("▸ two-0").Press("6").See("▸ six-0").Press("tab").See("▸ one-999")
	s.Type("/E-77").See("1 of 11", "/E-77").Press("enter", "j").See("▸ one-770")
	s.Press("esc").See("▸ one-770", "771 of 1000")
	s.Type("/q?").See("No match").Press("esc").See("of 1000")
}

func TestMouse(t *testing.T) {
	w, _ := wordWindow(50)
	s := scenario.Start(t, w).Click("one-2").See("▸ one-2").Click("4 four").See("▸ four-0")
	s.Point("▸ four-0", tea.MouseButtonWheelDown).See("▸ four-1")
	s.Point("line 0.", tea.MouseButtonWheelDown).Point("line 0.", tea.MouseButtonWheelDown).Gone("line 0.")
}

func TestNarrowTerminalOpensDetailsWithEnter(t *testing.T) {
	w, _ := wordWindow(50)
	s := scenario.Start(t, w).Resize(60, 20).See("enter details", "? help", "6 six").Lacks("about")
	s.Press("enter").See("about one-0, line 0.").Press("G").See("line 79.").Press("esc").See("▸ one-0")
}

func TestEverySizeIsFilledExactly(t *testing.T) {
	w, _ := wordWindow(7)
	s := scenario.Start(t, w)
	for _, key := range []string{"3", "?"} {
		s.Press(key)
		for width := 1; width < 130; width += 3 {
			for height := 4; height < 60; height += 5 {
				if width < minWidth || height < minHeight {
					w.Update(tea.WindowSizeMsg{Width: width, Height: height})
					w.View()
					continue
				}
				lines := strings.Split(s.Resize(width, height).Screen(), "\n")
				if len(lines) != height || kit.Width(lines[height/2]) != width {
					t.Fatalf("%dx%d:\n%s", width, height, s.Screen())
				}
			}
		}
	}
}

func TestKeymapDrivesFooterHelpAndDispatch(t *testing.T) {
	w, pane := wordWindow(3)
	pane.keys = []kit.Binding{
		{Key: "a", Label: "act", Footer: true, Do: func() { w.shell.Did("Acted.", func() { w.shell.Did("Undone.", nil) }) }},
		{Key: "b", Label: "bake", Footer: true, Off: "the oven is cold"},
	}
	s := scenario.Start(t, w).See("a act").Lacks("b bake").Lacks("u undo")
	s.Press("b").See("Cannot use b (bake): the oven is cold")
	s.Press("?").See("bake ✗ the oven is cold").Press("enter").See("Acted. Press u to undo.", "u undo")
	s.Press("u").See("Undone.").Lacks("u undo")
	s.Paste("a").Lacks("Acted.")
	w.shell.ReadOnly = "this is an agent's shell"
	s.Press("a").See("Cannot use a (act): this is an agent's shell")
}

func TestQuittingAsksWhenAPaneObjects(t *testing.T) {
	w, pane := wordWindow(3)
	pane.warning = "One command is running."
	scenario.Start(t, w).Press("q").See("One command is running.").Press("enter").Gone("Quit hush?").Press("ctrl+c", "y").Quits()
}

func TestFormKeepsWhatWasTypedUntilItSaves(t *testing.T) {
	for pasted, want := range map[string]string{
		"FAKE-key\n":             "FAKE-key",
		"FAKE-key\r\n":           "FAKE-key",
		"\tFAKE key\xff\ufffd\t": "\tFAKE key\xff\ufffd\t",
		"FAKE\rkey\r":            "FAKE\nkey\n",
		"FAKE\r\nkey\r\n":        "FAKE\r\nkey\r\n",
	} {
		w, _ := wordWindow(3)
		name, value := kit.TextField("Name", "", "").Require(), kit.SecretField("Value", "").Require()
		w.shell.Ask(&kit.Form{Title: "New", Fields: []*kit.Field{name, value}, Save: func() error {
			if name.Value() != "GOOD" {
				return problem.New("bad name", "try another")
			}
			return nil
		}})
		s := scenario.Start(t, w).Press("enter").See("Name cannot be empty").Type("GOD").Press("enter").Paste(pasted)
		s.Press("enter").See("bad name", "try another", "●●●").Lacks("FAKE")
		s.Press("shift+tab", "left", "O", "enter").Gone("Name")
		if value.Value() != want {
			t.Errorf("pasting %q gave %q, want %q", pasted, value.Value(), want)
		}
	}
}

func TestMovingByWordsDoesNotCloseAForm(t *testing.T) {
	w, _ := wordWindow(3)
	w.shell.Ask(&kit.Form{Title: "New", Fields: []*kit.Field{kit.TextField("Name", "API_KEY_TWO", "")}})
	alt := func(r rune) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: true} }
	s := scenario.Start(t, w).Send(alt('b')).Send(alt('b')).See("API_▏KEY_TWO").Send(alt('f')).Press("ctrl+w").See("API_▏_TWO")
	s.Send(alt('2')).See("▸ two-0").Lacks("API_")
}

func TestSlowWorkShowsASpinnerAndTakesKeys(t *testing.T) {
	w, _ := wordWindow(3)
	finish := make(chan error)
	w.shell.Work("Digging", func() error { return <-finish }, nil)
	s := scenario.Start(t, w).See("Digging…").Press("j").See("▸ one-1")
	finish <- errors.New("hit \x1b[2Jrock")
	s.See(`hit \x1b[2Jrock`).Lacks("Digging")
}

func TestKeyboardLiftsOutPastesAndTheBackground(t *testing.T) {
	paste := strings.Repeat("FAKE\xff\r\x1b[A", 3000)
	input := "ab\x1b]11;rgb:ffff/ffff/ffff\x1b\\c\x1b[200~" + paste + "\x1b[201~d\x1b[A"
	for _, source := range []io.Reader{strings.NewReader(input), iotest.HalfReader(strings.NewReader(input))} {
		var got []tea.Msg
		keys, err := io.ReadAll(&keyboard{source: source, send: func(msg tea.Msg) { got = append(got, msg) }})
		if err != nil || string(keys) != "abcd\x1b[A" {
			t.Fatalf("keys %q, %v", keys, err)
		}
		if len(got) != 3 || got[0] != darkBackground(false) || got[1] != (kit.Key{Name: kit.Paste, Text: paste}) {
			t.Fatalf("messages: %.200v", got)
		}
	}
}

func BenchmarkFilterKeyIn100000Rows(b *testing.B) {
	w, _ := wordWindow(100_000)
	s := scenario.Start(b, w).Resize(200, 50).Press("/")
	for b.Loop() {
		s.Press("7", "backspace")
	}
}
