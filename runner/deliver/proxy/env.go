package proxy

import (
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hush/runner/httpcall/outbound"
	"hush/runner/proc"
	"hush/vault/hosts"
)

//go:embed preload.cjs
var preloadScript string

// routeCommand writes the files, and sets the variables, that send the command through the proxy.
func (p *proxy) routeCommand(dir string, address *net.TCPAddr) (err error) {
	bundle, extraBundle, preload := filepath.Join(dir, "bundle.pem"), filepath.Join(dir, "extra.pem"), filepath.Join(dir, "preload.cjs")
	// The CAs that the command's own variables name stay trusted by the command, and not by the proxy.
	system, extra := outbound.Certificates(p.run.Own, proc.Environ(p.run.Env()))
	extra = append(p.authority.pem(), extra...)
	if err := errors.Join(os.WriteFile(bundle, slices.Concat(extra, system), 0o600), os.WriteFile(extraBundle, extra, 0o600)); err != nil {
		return err
	}
	if p.preload, err = os.OpenFile(preload, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(p.preload, "%s\nconst proxy = { port: %d, login: %q };\n", preloadScript, address.Port, outbound.BasicToken(p.login)); err != nil {
		p.preload.Close()
		return err
	}

	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"} {
		p.run.Setenv(name, "http://"+p.login+"@"+address.String())
	}
	p.bypass("localhost,127.0.0.1,::1") // the proxy applies the person's own exceptions, as it connects
	for _, name := range outbound.BundleVariables() {
		p.run.Setenv(name, bundle)
	}
	p.run.Setenv("GIT_HTTP_PROXY_AUTHMETHOD", "basic")
	p.run.Setenv("NODE_EXTRA_CA_CERTS", extraBundle)
	p.run.Setenv("NODE_USE_ENV_PROXY", "1") // for a script that replaces NODE_OPTIONS
	p.extend("NODE_OPTIONS", " ", `--require "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(preload)+`"`)
	if runtime.GOOS == "darwin" {
		p.extend("GODEBUG", ",", "x509sslcertoverrideplatform=1")
	}
	return nil
}

// routeHost sends one more host pattern through the proxy.
func (p *proxy) routeHost(pattern string) error {
	host, port := hosts.Split(pattern)
	if isLocal(host) {
		p.bypass("")
		p.loopbackBound = true
	}
	_, err := fmt.Fprintf(p.preload, "routes.push([%q, %q]);\n", host, port)
	return err
}

func isLocal(host string) bool { return hosts.Loopback(host) || strings.HasSuffix(host, ".localhost") }

func (p *proxy) bypass(list string) {
	p.run.Setenv("NO_PROXY", list)
	p.run.Setenv("no_proxy", list)
}

func (p *proxy) extend(name, separator, item string) {
	if before := p.run.Getenv(name); before != "" {
		item = before + separator + item
	}
	p.run.Setenv(name, item)
}
