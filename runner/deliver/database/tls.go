package database

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"hush/runner/deliver"
	"hush/runner/httpcall/outbound"
	"hush/vault/safefile"
	"hush/vault/secret"
)

const maxPEM = 16 << 20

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

// aboutTLS reports whether a canonical key concerns only the way to the real server.
func aboutTLS(key string) bool {
	return mentions(key, "ssl", "tls", "cert") || key == "scheme" || key == "channelbinding" || key == "requireauth" || key == "skipverify" || key == "ca"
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

func (s settings) tls(kind *Kind) (_ TLS, unfit string) {
	t := TLS{
		Mode: kind.TLS,
		ca:   s.first("sslrootcert", "sslca", "sslcacert", "sslcacerts", "sslcafile", "attrsslca", "tlsca", "tlscacert", "cacert", "ca", "rootcertificate", "serversslcert"),
		cert: s.first("sslcert", "sslcertfile", "tlscert"),
		key:  secret.New(s.first("sslkey", "sslkeyfile", "tlskey")),
	}
	if t.key.Len() == 0 && t.ca == "" { // Prisma's sslcert is the CA
		t.ca, t.cert = t.cert, ""
	}
	mode := s.first("sslmode", "ssl", "tls", "usessl", "usetls", "sslenabled", "tlsenabled", "enabletls", "requiressl", "sslrequired", "scheme")
	switch {
	case mode != "":
		t.Mode = parseMode(mode)
	case strings.HasPrefix(s["driver"], "rediss") || strings.HasPrefix(s["driver"], "valkeys"):
		t.Mode = VerifyFull
	case t.ca != "":
		t.Mode = VerifyCA
	case s["sslaccept"] != "" || s["channelbinding"] == "require":
		t.Mode = Require
	}
	verify := s.first("sslaccept", "sslcertreqs", "sslrejectunauthorized", "tlsrejectunauthorized", "sslverifycert", "verifyservercertificate")
	checkName := s.first("sslverifyidentity", "sslcheckhostname")
	skip := s.first("skipverify", "trustservercertificate")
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

func isPEM(source string) bool { return strings.Contains(source, "-----BEGIN ") }

func readPEM(source string) ([]byte, error) {
	if isPEM(source) {
		return []byte(strings.ReplaceAll(source, `\n`, "\n")), nil
	}
	path, err := filepath.EvalSymlinks(source)
	if err != nil {
		return nil, err
	}
	return safefile.Read(path, maxPEM)
}

// config returns how to reach host. own is the person's environment.
func (t TLS) config(host string, own []string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: t.Mode < VerifyFull}
	if t.key.Len() > 0 {
		cert, certErr := readPEM(t.cert)
		key, keyErr := readPEM(t.key.Reveal())
		pair, err := tls.X509KeyPair(cert, key)
		if errors.Join(certErr, keyErr, err) != nil {
			return nil, errors.New("the stored client certificate or its key cannot be read")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	switch {
	case t.Mode < VerifyCA:
	case t.ca == "":
		config.RootCAs = outbound.Roots(own)
	default:
		config.RootCAs = x509.NewCertPool()
		if data, _ := readPEM(t.ca); !config.RootCAs.AppendCertsFromPEM(data) {
			return nil, errors.New("the stored CA certificate cannot be read")
		}
	}
	if t.Mode == VerifyCA {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, cert := range state.PeerCertificates[1:] {
				options.Intermediates.AddCert(cert)
			}
			if t.ca == "" { // a public CA signs for anyone
				options.DNSName = host
			}
			_, err := state.PeerCertificates[0].Verify(options)
			return err
		}
	}
	return config, nil
}

// selfSigned returns what answers a command that insists on TLS to its stand-in.
func selfSigned() (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "hush stand-in"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("cannot make a certificate: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, SessionTicketsDisabled: true}, nil
}
