package database

import (
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/vault/secret"
)

// Mode is how much TLS a connection needs. The names are libpq's.
type Mode int

// The modes, weakest first.
const (
	Disable Mode = iota
	Prefer
	Require
	VerifyCA
	VerifyFull
)

// TLS is what the stored values ask of the connection to the server.
type TLS struct {
	Mode Mode
	// Each is an absolute path, PEM text or empty.
	ca, cert string
	key      secret.Value
}

// Drivers' canonical keys for each TLS setting.
var (
	modeKeys      = []string{"sslmode", "ssl", "tls", "usessl", "usetls", "sslenabled", "tlsenabled", "enablessl", "enabletls", "requiressl", "sslrequired", "encrypt", "scheme"}
	caKeys        = []string{"sslrootcert", "sslca", "sslcacert", "sslcacerts", "sslcafile", "sslcapath", "sslrootcertpath", "sslrootcertfile", "sslcacertpath", "cacertpath", "cacertfile", "cafile", "capath", "tlscafile", "tlsca", "tlscacert", "cacert", "ca", "rootcertificate", "serversslcert"}
	certKeys      = []string{"sslcert", "sslcertfile", "sslcertpath", "tlscert"}
	keyKeys       = []string{"sslkey", "sslkeyfile", "sslkeypath", "tlskey"}
	verifyKeys    = []string{"sslaccept", "sslcertreqs", "sslrejectunauthorized", "tlsrejectunauthorized", "sslverify", "tlsverify", "sslverifycert", "sslverifyservercert", "verifyservercertificate"}
	checkNameKeys = []string{"sslverifyidentity", "sslcheckhostname"}
	skipKeys      = []string{"skipverify", "trustservercertificate"}
	loginKeys     = []string{"channelbinding", "requireauth"}
)

// tlsSetting reports whether hush reads a canonical key to secure the way to the server.
func tlsSetting(key string) bool {
	return slices.ContainsFunc([][]string{modeKeys, caKeys, certKeys, keyKeys, verifyKeys, checkNameKeys, skipKeys, loginKeys},
		func(keys []string) bool { return slices.Contains(keys, key) })
}

func isOff(value string) bool {
	switch canonical(value) {
	case "false", "0", "no", "off", "none", "null", "disable", "disabled", "certnone", "tcp", "redis":
		return true
	}
	return false
}

// parseMode reads any driver's word for a mode. One that it does not know asks for the most.
func parseMode(value string) Mode {
	switch word := canonical(value); {
	case isOff(value):
		return Disable
	case word == "allow" || word == "prefer" || word == "preferred":
		return Prefer
	case word == "require" || word == "required" || word == "noverify" || word == "skipverify" || word == "trust" || strings.Contains(word, `"rejectunauthorized":false`):
		return Require
	case word == "verifyca":
		return VerifyCA
	}
	return VerifyFull
}

func (s settings) certificates() TLS {
	t := TLS{ca: s.first(caKeys...), cert: s.first(certKeys...), key: secret.New(s.first(keyKeys...))}
	if t.key.Len() == 0 && t.ca == "" { // Prisma's sslcert is the CA
		t.ca, t.cert = t.cert, ""
	}
	return t
}

// statedMode returns the mode that the settings name or imply.
func (s settings) statedMode() (_ Mode, stated bool) {
	switch mode := s.first(modeKeys...); {
	case mode != "":
		return parseMode(mode), true
	case strings.HasPrefix(s["driver"], "rediss") || strings.HasPrefix(s["driver"], "valkeys"):
		return VerifyFull, true
	case s.certificates().ca != "":
		return VerifyCA, true
	case s["sslaccept"] != "" || s["channelbinding"] == "require":
		return Require, true
	}
	return Disable, false
}

func (s settings) tls(kind *Kind) (_ TLS, unfit string) {
	t := s.certificates()
	t.Mode = kind.TLS
	if mode, stated := s.statedMode(); stated {
		t.Mode = mode
	}
	verify := s.first(verifyKeys...)
	checkName := s.first(checkNameKeys...)
	skip := s.first(skipKeys...)
	switch {
	case t.Mode == Disable || s["sslmode"] != "" && t.Mode >= VerifyCA:
	case isOff(verify) || verify == "accept_invalid_certs" || skip != "" && !isOff(skip):
		t.Mode = min(t.Mode, Require)
	case isOff(checkName) && (verify != "" || t.Mode == VerifyFull):
		t.Mode = VerifyCA
	case verify != "" || checkName != "" && !isOff(checkName) || t.ca == "system":
		t.Mode = VerifyFull
	case t.Mode == Require && t.ca != "":
		t.Mode = VerifyCA
	}
	if t.ca == "system" {
		t.ca = ""
	}
	if s["sslidentity"] != "" || s["sslpassword"] != "" {
		return t, "its client certificate is in a form that hush cannot read"
	}
	for _, source := range []string{t.ca, t.cert, t.key.Reveal()} {
		// The caller chooses the working folder, and must not choose whom hush trusts.
		if t.Mode != Disable && source != "" && !isPEM(source) && !filepath.IsAbs(source) {
			return t, "it names a certificate by a relative path"
		}
	}
	return t, ""
}

// switchOff keeps one of a group's TLS variables from making the command insist on the server's certificate.
func switchOff(run *deliver.Run, value deliver.Value) {
	if !value.Plain {
		return
	}
	text := value.Text.Reveal()
	switch word := strings.ToLower(text); {
	case isOff(text):
	case strings.HasSuffix(value.Name, "SCHEME"):
		run.Setenv(value.Name, "tcp")
	case word == "true":
		run.Setenv(value.Name, "false")
	case word == "1":
		run.Setenv(value.Name, "0")
	case strings.HasSuffix(value.Name, "MODE") && word == text:
		run.Setenv(value.Name, "disable")
	case strings.HasSuffix(value.Name, "MODE"):
		run.Setenv(value.Name, "DISABLED")
	default:
		run.Unsetenv(value.Name)
	}
}
