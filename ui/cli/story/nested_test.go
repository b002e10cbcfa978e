package story

import (
	"strings"
	"testing"

	"hush/ui/hushtest"
)

func TestAnInnerRunNeedsACardOnlyForWhatTheOuterLacks(t *testing.T) {
	s := newShop(t, "")
	s.Stdin("FAKE-other-token-Lm48zRt1Xk92").Must("add", "OTHER_TOKEN", "--set", "other")
	s.open()
	for inner, card := range map[string]string{
		"--only SESSION_SECRET": "",
		"--only ENCRYPTION_KEY": "ENCRYPTION_KEY  REAL VALUE",
		"--set other":           "OTHER_TOKEN  REAL VALUE",
		"--only SESSION_SECRET --only STRIPE_SECRET_KEY --real STRIPE_SECRET_KEY": "STRIPE_SECRET_KEY  REAL VALUE",
	} {
		s.Write("outer", "#!/bin/sh\nhush run "+inner+" -- ./inner")
		s.Write("inner", "#!/bin/sh\necho inner has ${#SESSION_SECRET} and [$PORT]")
		wait := s.start("run", "--only", "SESSION_SECRET", "--only", "PORT", "--only", "STRIPE_SECRET_KEY", "--", "./outer")
		s.answer("y", "./outer")
		if card == "" {
			gets(t, wait(), 0, "inner has 29 and []")
			continue
		}
		s.answer("n", "./inner", card)
		gets(t, wait(), 125, "denied")
	}
}

func TestACopyOfARunsVariablesIsNoNesting(t *testing.T) {
	s := newShop(t, "").open()
	s.Write("serve", "#!/bin/sh\nenv | grep ^INSIDE_HUSH > copy.new; mv copy.new copy; exec sleep 60")
	server := s.start("run", "--", "./serve")
	s.answer("y", "./serve")
	hushtest.Await(t, "the server runs", func() bool { return s.Exec("test", "-e", "copy").Exit == 0 })
	wait := background(s.agent.With(strings.Fields(s.Read("copy"))...), "run", "--", "true")
	s.answer("n", "Run this command")
	gets(t, wait(), 125, "denied")

	s.Stdin("FAKE-rotated-Lm48zRt1Xk92pQw7").Must("add", "SESSION_SECRET")
	s.window.See("! stale").Press("q").See("still running").Press("y")
	gets(t, server(), 125, "stale: SESSION_SECRET changed")
}

func TestWithTheKeyLockedAPersonsCommandGoesToTheWindow(t *testing.T) {
	s := newShop(t, "")
	s.Stdin("a made-up passphrase\n").Must("key", "lock")
	gets(t, s.Run("run", "--", "true"), 125, "locked")
	s.window = s.Start().Resize(110, 40).See("Unlock the vault").Type("a made-up passphrase").Press("enter").See("Unlocked")
	gets(t, s.Stdin("FAKE-value").Run("add", "OTHER"), 1, "run the command in a terminal")
	wait := background(s.World, "run", "--", "sh", "-c", `test "$STRIPE_SECRET_KEY" = "$(cat want)" && echo real`)
	s.Write("want", stripeKey)
	s.answer("y", "STRIPE_SECRET_KEY  REAL VALUE")
	gets(t, wait(), 0, "real")
}

func TestAUseThatCannotBeLoggedSaysSo(t *testing.T) {
	s := newShop(t, "").open()
	s.Exec("rm", "-r", s.HushHome()+"/audit")
	s.Write(s.HushHome()+"/audit", "in the way")
	call := s.MCP().Go("hush_run", hushtest.Args{"command": "true"})
	s.answer("y")
	if reply := call.Wait(); !strings.Contains(reply.Text, "could not be written to the audit log") {
		t.Errorf("the agent got:\n%s", reply.Text)
	}
}

func TestRunsWithStandInsShareADotenvFileButNeverARealOne(t *testing.T) {
	s := newShop(t, "").open()
	s.allowAll("true")
	const own = `grep -c "$STRIPE_SECRET_KEY" .env`
	gets(t, s.agent.Run("run", "--dotenv", "--", "sh", "-c", own+`; hush run --dotenv --stand-ins -- sh -c '`+own+`'; `+own), 0, "1\n1\n1\n")

	needSandbox(t)
	s.Write("hold", "#!/bin/sh\n: > held; until [ -e released ]; do sleep 0.02; done")
	person := background(s.World, "run", "--dotenv", "--", "./hold")
	hushtest.Await(t, "the person's command runs", func() bool { return s.Exec("test", "-e", "held").Exit == 0 })
	reply := s.MCP().Call("hush_run", hushtest.Args{"command": "wc", "args": []string{"-c", ".env"}, "dotenv": true, "only": []string{"ENCRYPTION_KEY"}})
	if !strings.Contains(reply.Text, "in use by another run") {
		t.Errorf("the agent got:\n%s", reply.Text)
	}
	s.Write("released", "")
	gets(t, person(), 0)
}

func TestACallersOwnValueIsKeptWhereNoSandboxLooks(t *testing.T) {
	s := newShop(t, "").open()
	needSandbox(t)
	s.allowAll("true")
	const proxy = "HTTPS_PROXY=http://me:FAKE-proxy-login@127.0.0.1:9"
	s.Write("hold", "#!/bin/sh\necho $INSIDE_HUSH_RUN > path.new; mv path.new path; until [ -e released ]; do sleep 0.02; done")
	outer := background(s.agent.With(proxy), "run", "--", "./hold")
	hushtest.Await(t, "the command runs", func() bool { return s.Exec("test", "-e", "path").Exit == 0 })
	const read = `grep -c proxy-login "$(cat path)"`
	gets(t, s.Exec("sh", "-c", read), 0, "1")
	gets(t, s.Run("agent", "--", "sh", "-c", read), 2, "No such file")
	s.Write("released", "")
	gets(t, outer(), 0)
}
