package proxy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"hush/runner/httpcall/outbound"
)

const (
	fullBundle  = "bundle.pem" // for variables that replace a client's roots
	extraBundle = "extra.pem"  // for Node, which adds to its own
)

func (p *Proxy) writeBundles(config Config) error {
	dir, err := os.MkdirTemp("", "hush-ca-")
	if err != nil {
		return err
	}
	if p.dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	system, extra := outbound.Certificates(config.Env, config.CommandEnv)
	extra = append(p.authority.pem(), extra...)
	return errors.Join(
		os.WriteFile(filepath.Join(p.dir, fullBundle), slices.Concat(extra, system), 0o600),
		os.WriteFile(filepath.Join(p.dir, extraBundle), extra, 0o600),
	)
}

// Dir returns the folder of the CA files, which [Proxy.Close] removes.
func (p *Proxy) Dir() string { return p.dir }

// Env returns the variables, as NAME=value, that send a command through the
// proxy. They replace any of the same names. The stand-ins are not among them.
func (p *Proxy) Env() []string {
	// The person's own exceptions are applied by the proxy, as it connects.
	direct := "localhost,127.0.0.1,::1"
	if slices.ContainsFunc(p.standIns, (*standIn).boundToLoopback) {
		direct = ""
	}
	env := []string{
		"NODE_USE_ENV_PROXY=1",
		"NODE_EXTRA_CA_CERTS=" + filepath.Join(p.dir, extraBundle),
		"GIT_HTTP_PROXY_AUTHMETHOD=basic",
		"NO_PROXY=" + direct,
		"no_proxy=" + direct,
	}
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"} {
		env = append(env, name+"=http://"+p.login+"@"+p.address)
	}
	for _, name := range outbound.BundleVariables() {
		env = append(env, name+"="+filepath.Join(p.dir, fullBundle))
	}
	return env
}
