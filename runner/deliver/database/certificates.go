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

	"hush/runner/httpcall/outbound"
	"hush/vault/safefile"
)

const maxPEM = 16 << 20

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
