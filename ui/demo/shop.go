package demo

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"hush/sets"
	"hush/vault/crash"
	"hush/vault/keystore"
	"hush/vault/secret"
)

const (
	stripeKey   = "sk_test_FAKEdemo4eC39HqLyjWDarjtT1zd"
	databaseURL = "postgres://shop:FAKE-demo-password@db.internal:5432/shop"
)

// migrate is careless with its secrets. It uses only the shell's built-in commands.
const migrate = `#!/bin/sh
echo "connecting to $DATABASE_URL"
echo "applied $2"
echo "debug: the Stripe key is $STRIPE_SECRET_KEY"
`

const refund = `#!/bin/sh
exec "$DEMO_PROGRAM" demo --refund
`

const server = `const stripe = new Stripe(process.env.STRIPE_SECRET_KEY);
app.use(session({ secret: process.env.SESSION_SECRET }));
const db = new Pool({ connectionString: process.env.DATABASE_URL });
app.listen(process.env.PORT || 3000);
`

const mailer = `import os
smtp.login("shop", os.environ["SMTP_PASSWORD"])
`

// shop is a made-up project, its vault, and an API on loopback.
type shop struct {
	*sets.Manager
	dir    string
	api    *http.Server
	apiURL string
	// program is this hush, and running counts the agent's runs of it.
	program string
	running sync.WaitGroup
}

func newShop(root string) (_ *shop, err error) {
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	home, dir := filepath.Join(root, "vault"), filepath.Join(root, "code", "shop")
	if err := errors.Join(isolate(root, home), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	s := &shop{Manager: sets.Open(home), dir: dir} // only now: it reads HUSH_IDENTITY
	for name, text := range map[string]string{"migrate": migrate, "refund": refund, "server.js": server, "mailer.py": mailer, ".env.bak": "PORT=3000\nSTRIPE_SECRET_KEY=" + stripeKey + "\n"} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o700); err != nil {
			return nil, err
		}
	}
	if s.program, err = os.Executable(); err != nil {
		return nil, err
	}
	if err := s.serveAPI(); err != nil {
		return nil, err
	}
	return s, s.fillVault()
}

// isolate leaves this process nothing that leads to the person's home, key or
// agents, and nothing that marks an agent's shell: there is no real secret here.
func isolate(root, home string) (err error) {
	environment := map[string]string{"HOME": root, "HUSH_HOME": home, "TMPDIR": root, keystore.Switch: "off"}
	for _, name := range []string{"PATH", "USER", "TZ", "LANG", "LC_ALL", "TERM", "TERM_PROGRAM", "TMUX", "COLORTERM", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"} {
		if value, set := os.LookupEnv(name); set {
			environment[name] = value
		}
	}
	os.Clearenv()
	for name, value := range environment {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (s *shop) fillVault() error {
	project, err := s.Project(s.dir)
	if err != nil {
		return err
	}
	if _, err := s.Add(sets.Target{Project: project},
		sets.New{Name: "STRIPE_SECRET_KEY", Value: secret.New(stripeKey), Note: "Test key for the checkout", Hosts: []string{strings.TrimPrefix(s.apiURL, "http://")}},
		sets.New{Name: "DATABASE_URL", Value: secret.New(databaseURL)},
		sets.New{Name: "SESSION_SECRET", Value: secret.New("FAKE-demo-0aB3dE6gH9jK2mN5pQ8sT1vW4yZ7")},
		sets.New{Name: "PAYMENTS_URL", Value: secret.New(s.apiURL), Plain: true},
		sets.New{Name: "PORT", Value: secret.New("3000"), Plain: true},
	); err != nil {
		return err
	}
	_, err = s.Add(sets.Target{Project: project, Set: "shop-production"},
		sets.New{Name: "STRIPE_SECRET_KEY", Value: secret.New("sk_live_FAKEdemo7hG2kL9mQ4wE8rT5yU1i")},
		sets.New{Name: "DATABASE_URL", Value: secret.New("postgres://shop:FAKE-prod-phrase@db.example.com/shop")},
	)
	return err
}

// serveAPI starts an API that quotes the key back, as real ones do in their errors.
func (s *shop) serveAPI() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.apiURL = "http://" + listener.Addr().String()
	s.api = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"refund": "re_123", "authorized_by": r.Header.Get("Authorization")})
	})}
	crash.Go(func() { _ = s.api.Serve(listener) })
	return nil
}
