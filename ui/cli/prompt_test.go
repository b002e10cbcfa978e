package cli

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"hush/sets"
	"hush/ui/hushtest"
)

func openVault(t *testing.T, w *hushtest.World) *sets.Manager {
	t.Helper()
	t.Setenv("HUSH_IDENTITY", "")
	t.Setenv("HUSH_KEYRING", "off")
	return sets.Open(w.HushHome())
}

func TestMaskedPromptKeepsEveryByte(t *testing.T) {
	w := hushtest.New(t)
	w.Must("key", "show")
	m := openVault(t, w)
	long := strings.Repeat("FAKE0123", 5000)
	for _, c := range []struct{ name, keys, want string }{
		{"TYPED", "FAKEx\x7fé\x1b[Dy\r", "FAKEéy"},
		{"CLEARED", "typo\x15FAKE\r", "FAKE"},
		{"LONG", long + "\r", long},
		{"CRLF", "FAKEone\r\n", "FAKEone"},
		{"PASTED", "\x1b[200~FAKE\tone\rFAKE two \r\x1b[201~\r", "FAKE\tone\nFAKE two \n"},
		{"PASTED_CRLF", "\x1b[200~FAKEone\r\nFAKEtwo\r\n\x1b[201~\r", "FAKEone\r\nFAKEtwo\r\n"},
		{"PASTED_LINE", "\x1b[200~FAKEone\r\x1b[201~\r", "FAKEone"},
		{"UNBRACKETED", "FAKEone\rFAKEtwo\r", "FAKEone\nFAKEtwo"},
	} {
		term := w.Start("add", c.name).See("Value of " + c.name).Type(c.keys).See("added")
		got, err := m.Vault.Value(m.Vault.LibrarySet("shop"), c.name)
		if got.Reveal() != c.want || err != nil || strings.Contains(term.Output(), "FAKE") {
			t.Errorf("%s: stored %.60q, want %.60q; %v\n%s", c.name, got, c.want, err, term.Screen())
		}
	}
}

func TestPromptGivesTheTerminalBack(t *testing.T) {
	t.Parallel()
	w := hushtest.New(t)
	const script = `trap : INT; before=$(stty -g); sh -c 'echo $$ >pid; exec hush add TOKEN'; echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo restored`
	w.StartCommand(w.Command("sh", "-c", script), 80, 24).See("Value of").Type("FAKE").See("●●●●").Press("ctrl+c").See("exit 130", "restored")

	term := w.StartCommand(w.Command("sh", "-c", script), 80, 24).See("Value of")
	w.Exec("sh", "-c", "kill $(cat pid)")
	term.See("exit 143", "restored")
	if names := w.Must("list").Stdout; names != "" {
		t.Errorf("stored %q", names)
	}
}

func TestPassphraseAndYesOnATerminal(t *testing.T) {
	t.Parallel()
	w := hushtest.New(t)
	w.Write(".env", "TOKEN=FAKE0123456789\n")
	w.Start("import").See("empty for none").Type("FAKE phrase\r").See("again").Type("FAKE phrase\r").See("imported 1 value")
	w.Write(".env", "TOKEN=FAKE9876543210\n")
	term := w.Start("import").See("Passphrase for").Type("typo\r").See("Wrong passphrase").Type("FAKE phrase\r")
	term.See("Replace TOKEN in set shop? [y/N]").Type("y\r").See("1 replaced")
	if strings.Contains(term.Output(), "FAKE") {
		t.Errorf("echoed:\n%s", term.Screen())
	}
	if term := w.With("GEMINI_CLI=1").Start("leaks").See("key is locked"); term.Wait() != exitUsage {
		t.Errorf("an agent's terminal:\n%s", term.Screen())
	}
}

func TestRestoreOnAnEmptyMachine(t *testing.T) {
	old, w := hushtest.New(t), hushtest.New(t)
	old.Stdin("FAKE0123456789").Must("add", "TOKEN")
	if err := openVault(t, old).Backup(w.Path("backup.age"), "FAKE phrase"); err != nil {
		t.Fatal(err)
	}
	w.Stdin("FAKE phrase\n").Must("restore", "backup.age")
	m := openVault(t, w)
	if value, err := m.Vault.Value(m.Vault.LibrarySet("shop"), "TOKEN"); value.Reveal() != "FAKE0123456789" {
		t.Errorf("got %q, %v", value, err)
	}
}

// A bare pty answers no query, so a library that sent one would stall here.
func TestStartUpLeavesTheTerminalAlone(t *testing.T) {
	t.Parallel()
	w := hushtest.New(t)
	cmd := w.Command("sh", "-c", `hush --version; read line; echo "kept $line"`)
	terminal, err := pty.StartWithAttrs(cmd, nil, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	_, _ = terminal.WriteString("ahead\n")
	output, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil || strings.Contains(string(output), "\x1b") || !strings.Contains(string(output), "kept ahead") {
		t.Errorf("%v: %q", err, output)
	}
}

func TestQuestionReachesTheTerminalPastAPipe(t *testing.T) {
	t.Parallel()
	w := withToken(t)
	term := w.StartCommand(w.Command("sh", "-c", "echo TOKEN=FAKEother0123456789 | hush import -"), 100, 24)
	if exit := term.See("Replace TOKEN").Press("enter").See("nothing was imported").Wait(); exit != exitFailure {
		t.Errorf("exit %d", exit)
	}
}

func TestSetupAsksBeforeItWrites(t *testing.T) {
	t.Parallel()
	w := hushtest.New(t)
	for _, answer := range []string{"n", "y"} {
		term := w.Start("setup", "claude-code").See("Add hush to Claude Code?").Type(answer + "\r")
		term.Wait()
		for _, file := range []string{"/.claude.json", "/.claude/settings.json"} {
			if _, err := os.Stat(w.Home + file); (err == nil) != (answer == "y") {
				t.Errorf("%s after %s: %v\n%s", file, answer, err, term.Screen())
			}
		}
	}
}
