package databasetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"hush/runner/deliver/delivertest"
)

// Postgres starts PostgreSQL, with SCRAM and optional TLS.
func Postgres(t testing.TB) *Server {
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	s := newServer(t, "postgres")
	s.run(s.command(initdb, "-D", "data", "-U", User, "--pwfile", s.write("password", Password), "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"))
	create := s.command(postgres, "--single", "-F", "-D", "data", "postgres")
	create.Stdin = strings.NewReader("CREATE DATABASE " + Database + "\n")
	s.run(create)
	s.start(s.command(postgres, "-F", "-D", "data", "-h", "127.0.0.1", "-p", s.Port, "-k", "", "-N", "250",
		"-l", "--ssl_cert_file="+s.CA, "--ssl_key_file="+s.dir+"/key.pem"), "ready to accept connections", syscall.SIGQUIT)
	return s
}

// Redis starts Redis, with a password for its default user and for [User].
func Redis(t testing.TB) *Server {
	redis := Program(t, "redis-server")
	s := newServer(t, "redis")
	s.TLSPort = delivertest.FreePort(t)
	s.start(s.command(redis, s.write("redis.conf", strings.Join([]string{
		"bind 127.0.0.1", "port " + s.Port, `save ""`, "requirepass " + Password, "user " + User + " on >" + Password + " ~* &* +@all",
		"tls-port " + s.TLSPort, "tls-cert-file cert.pem", "tls-key-file key.pem", "tls-auth-clients no",
	}, "\n"))), "Ready to accept connections", syscall.SIGKILL)
	return s
}

// MariaDB starts MariaDB, with mysql_native_password and optional TLS.
func MariaDB(t testing.TB) *Server {
	install, mariadbd := Program(t, "mariadb-install-db"), Program(t, "mariadbd")
	s := newServer(t, "mysql")
	s.run(s.command(install, append(s.mysqlOptions(), "--skip-test-db", "--innodb-log-file-size=4M")...))
	s.startMySQL(mariadbd, "--innodb-log-file-size=4M")
	return s
}

// MySQL starts the mysqld that HUSH_TEST_MYSQLD names, with caching_sha2_password
// and optional TLS. The one on PATH is often MariaDB's.
func MySQL(t testing.TB) *Server {
	mysqld := os.Getenv("HUSH_TEST_MYSQLD")
	if mysqld == "" {
		t.Skip("HUSH_TEST_MYSQLD is not set")
	}
	s := newServer(t, "mysql")
	s.asCaller = true // it may be installed in a home that only its owner can enter
	s.run(s.command(mysqld, append(s.mysqlOptions(), "--initialize-insecure", "--innodb-redo-log-capacity=8M")...))
	s.startMySQL(mysqld, "--mysqlx=off", "--innodb-redo-log-capacity=8M", "--skip-log-bin")
	return s
}

func (s *Server) mysqlOptions() []string {
	options := []string{"--no-defaults", "--datadir=" + s.dir + "/data", "--skip-name-resolve", "--innodb-flush-method=nosync", "--innodb-doublewrite=0", "--performance-schema=off"}
	if s.asCaller && os.Getuid() == 0 {
		options = append(options, "--user=root")
	}
	return options
}

func (s *Server) startMySQL(program string, options ...string) {
	setup := s.write("init.sql", "CREATE DATABASE "+Database+";\nCREATE USER "+User+" IDENTIFIED BY '"+Password+"';\nGRANT ALL ON *.* TO "+User+";\n")
	options = append(options, "--bind-address=127.0.0.1", "--port="+s.Port, "--socket="+s.dir+"/socket", "--init-file="+setup,
		"--ssl-cert="+s.CA, "--ssl-key="+s.dir+"/key.pem", "--max-allowed-packet=64M")
	s.start(s.command(program, append(s.mysqlOptions(), options...)...), "ready for connections", syscall.SIGKILL)
}

// Certificate returns a new self-signed certificate for 127.0.0.1 and its key, as PEM.
func Certificate(t testing.TB) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test database"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}
