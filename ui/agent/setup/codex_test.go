package setup

import (
	"strings"
	"testing"
)

// codexTrust is how Codex 0.177 records its trust in the command "/bin/sh hook codex --deny".
const codexTrust = `
[hooks.state."/h/hooks.json:user_prompt_submit:0:0"]
trusted_hash = "sha256:033f30cf7b93b31d064ac5c2bc10eac29c68e4973be5022fda6f01d15d04003d"

[hooks.state."/h/hooks.json:pre_tool_use:0:0"]
trusted_hash = "sha256:b256f22182c1b750145be7cc2b78331386486affc7a3265eda3528f3c89d6524"

[hooks.state."/h/hooks.json:post_tool_use:0:0"]
trusted_hash = "sha256:4ff053b26f8e7418b1b2ef80f30140091d21aa4f9aee5a95b67e9d99c5a9d594"
`

func TestCodexIsSetUpOnlyOnceEachHookIsTrusted(t *testing.T) {
	for trust, want := range map[string]Status{
		"":                               Untrusted,
		codexTrust:                       Registered,
		codexTrust + "enabled = false\n": Untrusted,
		strings.Replace(codexTrust, "b256f", "older", 1): Untrusted,
	} {
		m := newMachine(t)
		write(t, m.Home+"/"+codexConfig, "default_permissions = \":read-only\"\n"+trust)
		c := must(m.Find("codex"))
		check(t, must(c.Add(true)).Apply())
		if got, err := c.Status(); got != want || err != nil {
			t.Errorf("with %s: %q (%v), want %q", trust, got, err, want)
		}
	}
}
