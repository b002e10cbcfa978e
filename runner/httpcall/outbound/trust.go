package outbound

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"hush/vault/safefile"
)

const maxBundleBytes = 16 << 20

// Certificates returns, as PEM, the system's roots and the further ones in the
// files that the CA variables of envs name. A file that cannot be read adds nothing.
func Certificates(envs ...[]string) (system, extra []byte) {
	var seen []string
	read := func(path string) []byte {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || slices.Contains(seen, path) {
			return nil
		}
		seen = append(seen, path)
		data, _ := safefile.Read(path, maxBundleBytes)
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	for _, path := range []string{
		"/etc/ssl/certs/ca-certificates.crt",                // Debian, Ubuntu, Arch
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", // Fedora, RHEL
		"/etc/ssl/ca-bundle.pem",                            // openSUSE
		"/etc/ssl/cert.pem",                                 // Alpine, macOS
	} {
		system = read(path)
		if system != nil {
			break
		}
	}
	for _, env := range envs {
		for _, name := range append(BundleVariables(), "NODE_EXTRA_CA_CERTS") {
			if path := lookup(env, name); path != "" {
				extra = append(extra, certificatesOnly(read(path))...)
			}
		}
	}
	return system, extra
}

// BundleVariables names the variables that give a client its whole list of CAs.
func BundleVariables() []string {
	return []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE",
		"DENO_CERT", "CARGO_HTTP_CAINFO", "PIP_CERT", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
	}
}

// certificatesOnly leaves out the private key that a PEM file may also hold.
func certificatesOnly(data []byte) (certificates []byte) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	return certificates
}

// Roots returns the CAs that env trusts.
// It avoids [x509.SystemCertPool] on Linux, where it obeys this process's
// SSL_CERT_FILE. On macOS it stands for the keychain.
func Roots(env []string) *x509.CertPool {
	system, extra := Certificates(env)
	pool := x509.NewCertPool()
	if runtime.GOOS != "darwin" {
		pool.AppendCertsFromPEM(system)
	} else if keychain, err := x509.SystemCertPool(); err == nil {
		pool = keychain
	}
	pool.AppendCertsFromPEM(extra)
	for _, dir := range filepath.SplitList(lookup(env, "SSL_CERT_DIR")) {
		if dir == "/etc/ssl/certs" && system != nil {
			continue // the system's roots again, one file each
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path, err := filepath.EvalSymlinks(filepath.Join(dir, entry.Name())); err == nil {
				data, _ := safefile.Read(path, maxBundleBytes)
				pool.AppendCertsFromPEM(data)
			}
		}
	}
	return pool
}
