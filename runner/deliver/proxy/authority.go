package proxy

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"sync"
	"time"
)

const (
	certificateLife = 365 * 24 * time.Hour // a dev server can run for long
	authorityReuse  = 24 * time.Hour
)

// An authority is a CA that only hush's commands are told to trust. Its key never leaves memory.
type authority struct {
	key  *ecdsa.PrivateKey
	root *x509.Certificate

	mu     sync.Mutex
	leaves map[string]*tls.Certificate
}

// latest serves the runs of this process, so that each need not make keys that it may never use.
var latest struct {
	sync.Mutex
	*authority
}

func sharedAuthority(now time.Time) (_ *authority, err error) {
	latest.Lock()
	defer latest.Unlock()
	if latest.authority == nil || now.Before(latest.root.NotBefore) || now.Sub(latest.root.NotBefore) > authorityReuse {
		latest.authority, err = newAuthority()
	}
	return latest.authority, err
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	// The name is unique because verifiers find a CA by it, and runs of two processes can nest.
	template := newTemplate("hush " + rand.Text()[:8])
	template.IsCA, template.MaxPathLenZero, template.KeyUsage = true, true, x509.KeyUsageCertSign
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	root, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	return &authority{key: key, root: root, leaves: map[string]*tls.Certificate{}}, nil
}

// newTemplate leaves the serial number and key identifiers, which strict
// verifiers such as Python 3.13 insist on, for crypto/x509 to fill in.
func newTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(certificateLife),
		BasicConstraintsValid: true,
	}
}

func (a *authority) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
}

func (a *authority) certify(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if leaf := a.leaves[host]; leaf != nil {
		return leaf, nil
	}
	template := newTemplate("hush stand-in proxy")
	template.KeyUsage, template.ExtKeyUsage = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.root, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	if len(a.leaves) == maxSites {
		clear(a.leaves)
	}
	a.leaves[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}
	return a.leaves[host], nil
}
