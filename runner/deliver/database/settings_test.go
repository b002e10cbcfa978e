package database

import "testing"

func TestEachDriversWordsForTLS(t *testing.T) {
	for query, want := range map[string]Mode{
		"":                                     Prefer,
		"sslmode=disable&sslrootcert=/ca":      Disable,
		"useSSL=false":                         Disable,
		"sslmode=require":                      Require,
		"sslmode=no-verify":                    Require,
		"tls=skip-verify":                      Require,
		"sslaccept=accept_invalid_certs":       Require,
		"ssl=true&ssl_reject_unauthorized=0":   Require,
		`ssl={"rejectUnauthorized": false}`:    Require,
		"sslmode=require&sslrootcert=/ca":      VerifyCA,
		"sslcert=/ca":                          VerifyCA,
		"ssl-mode=VERIFY_CA":                   VerifyCA,
		"sslMode=VERIFY_IDENTITY":              VerifyFull,
		"sslmode=verify-full&skip_verify=true": VerifyFull,
		"sslmode=require&sslaccept=strict":     VerifyFull,
		"sslrootcert=system":                   VerifyFull,
		"ssl=true":                             VerifyFull,
		"tls=custom":                           VerifyFull,
		"ssl_verify_cert=true&ssl_verify_identity=false&ssl_ca=/ca": VerifyCA,
		"ssl=true&ssl_check_hostname=false":                         VerifyCA,
	} {
		got, unfit := parseConnString("db://db.test/?" + query).settings().tls(&Kind{TLS: Prefer})
		if got.Mode != want || unfit != "" {
			t.Errorf("%q asks for mode %d, not %d: %s", query, got.Mode, want, unfit)
		}
	}
}

func TestNamesThatOnlyAContainerResolves(t *testing.T) {
	for host, want := range map[string]bool{"db": true, "host.docker.internal": true, "localhost": false, "db.internal": false, "::1": false} {
		if containerName(host) != want {
			t.Errorf("%s: %v", host, !want)
		}
	}
}

// FuzzConnString checks that what the command is given leads to the stand-in, with its password.
func FuzzConnString(f *testing.F) {
	for _, seed := range []string{
		"postgres://app:fake@db.test:5432/shop?sslmode=require&password=x", "app:fake@tcp(db.test)/shop?tls=true",
		`host=db.test user=app password='a \'b'`, `pgsql:Host=db.test;Uid=app;Pwd="a""b";`,
	} {
		f.Add(seed)
	}
	kind := &Kind{Ports: []string{"1"}}
	f.Fuzz(func(t *testing.T, text string) {
		conn := parseConnString(text)
		if conn == nil {
			return
		}
		if _, unfit := (&variables{conn: conn, settings: conn.settings()}).target(kind); unfit != "" {
			return
		}
		given := conn.redirect("127.0.0.1", "9", "STANDIN").text()
		again := parseConnString(given)
		if again == nil || again.syntax != conn.syntax {
			return // too short to be told from other text
		}
		if got, _ := again.settings().target(kind); got.Address() != "127.0.0.1:9" || got.Password.Reveal() != "STANDIN" {
			t.Errorf("%q was given as %q", text, given)
		}
	})
}
