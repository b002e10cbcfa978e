package clients

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/vault/shell"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
	"hush/runner/deliver/mysql"
	"hush/runner/deliver/postgres"
	"hush/runner/deliver/redis"
	"hush/runner/policy"
)

// client is a database's command-line client.
type client struct {
	program string
	kind    *database.Kind
	// usual are the names that win, in order, where several values are logins of the kind.
	usual []string
	grammar
	tell func(*teller)
}

func databaseClient(program string) (client, bool) {
	c := client{program: program}
	switch program {
	case "psql", "pg_dump", "pg_dumpall", "pg_restore", "pg_isready", "pgbench":
		c.kind, c.tell = postgres.Kind(), tellPostgres
		c.usual = []string{"DATABASE_URL", "POSTGRES_URL", "POSTGRESQL_URL", "DB_URL", "DB_PASSWORD", "PGPASSWORD", "POSTGRES_PASSWORD"}
		c.anywhere = "*hostaddr*"
		c.server = `-h*|-p*|--ho*|--po*|*postgres://*|*postgresql://*|*host=*|*host\ =*|*port=*|*service=*`
		c.valued, c.skips = "dhpUfFjZEnNtTSeILPl", "-[UfFjZEnNtTSeILP]"
		if program == "psql" {
			c.valued, c.skips = "dhpUcfvLoFPRT", "-[UcfvLoFPRT]|--command|--set|--variable"
			c.text = "-[cv]?*|--command=*|--set=*|--variable=*"
		}
		if program == "pgbench" {
			c.valued = "hpUcjtTfbsMDFRLPI"
			c.skips = "-[UcjtTfbsMDFRLPI]"
		}
		if program == "pg_restore" {
			c.valued, c.skips = "dhpUfFjILnNPtTSl", "-[UfFjILnNPtTS]"
			c.given, c.fallback = "-[dfl]*|--db*|--file*|--list|--help|--version", `--dbname=`
		}
	case "mysql", "mariadb", "mysqldump", "mariadb-dump", "mysqladmin", "mariadb-admin":
		c.kind, c.tell = mysql.Kind(), tellMySQL
		c.usual = []string{"DATABASE_URL", "MYSQL_URL", "DB_URL", "DB_PASSWORD", "MYSQL_PASSWORD", "MYSQL_PWD"}
		c.valued, c.skips = "hPSupDe", "-[uDe]|--execute"
		c.server = "-[hPS]*|--ho*|--port*|--so*|--defaults-*|--no-defaults|--login-path*|--loose-*|--dns-srv*"
		// The client's own connect command takes a host, and sends it the same password.
		c.anywhere = `*[Cc][Oo][Nn][Nn][Ee][Cc][Tt][[:space:]]*|*\\r[[:space:]]*`
	case "redis-cli", "valkey-cli":
		c.kind, c.tell = redis.Kind(), tellRedis
		c.usual = []string{"REDIS_URL", "REDIS_PASSWORD"}
		c.server = "-h|-p|-s|-u|--cluster"
	default:
		return c, false
	}
	return c, true
}

func (c client) plan(command deliver.Command, given deliver.Values) []setup {
	var names []string
	servers := map[string]bool{}
	for _, value := range given {
		if !mayBeLogin(value.Name) {
			continue
		}
		if login, ok := c.kind.Login(value, given); ok {
			names = append(names, value.Name)
			servers[login.User+"@"+login.Address()+"/"+login.Database] = true
		}
	}
	name := choose(names, c.usual, len(servers) == 1)
	if name == "" {
		return nil
	}
	return []setup{{c.program + " connects with " + name, func(run *deliver.Run) error {
		login, ok := c.kind.LoginIn(run.Env(), name)
		if !ok {
			return nil
		}
		t := &teller{shim: shim{program: c.program, grammar: c.grammar, when: unchanged(run, name)}, Login: login, run: run, command: command}
		c.tell(t)
		return cmp.Or(t.err, t.install(run, command))
	}}}
}

// mayBeLogin spares decrypting every value.
func mayBeLogin(name string) bool {
	return isShellName(name) && slices.ContainsFunc([]string{"URL", "URI", "DSN", "CONN", "PASS", "PWD", "DATABASE", "DB", "MONGO", "REDIS"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
}

// choose never guesses between two databases that both have unusual names.
func choose(names, usual []string, allSame bool) string {
	if at := slices.IndexFunc(usual, func(name string) bool { return slices.Contains(names, name) }); at >= 0 {
		return usual[at]
	}
	if allSame {
		return names[0]
	}
	return ""
}

// teller builds a shim from a login.
type teller struct {
	shim
	database.Login
	run     *deliver.Run
	command deliver.Command
	err     error
}

func (t *teller) export(name, value string) {
	if value != "" {
		t.prepare += fmt.Sprintf("export %s=%s\n", name, shell.Quote(value))
	}
}

// offer is export for a variable that the caller may choose.
func (t *teller) offer(name, value string) {
	if value != "" {
		t.prepare += fmt.Sprintf("[ -n \"${%s-}\" ] || export %[1]s=%s\n", name, shell.Quote(value))
	}
}

// unlessOther leaves the client alone if a variable that it reads names another server.
func (t *teller) unlessOther(name, value string) {
	t.when += fmt.Sprintf(` && { [ -z "${%s-}" ] || [ "$%[1]s" = %s ]; }`, name, shell.Quote(value))
}

func (t *teller) file(name, content string) string {
	path, err := t.run.PrivateFile("client."+t.program+"."+name, content)
	t.err = cmp.Or(t.err, err)
	return path
}

// pem returns a path for what is a path or PEM text.
func (t *teller) pem(name, source string) string {
	if !strings.Contains(source, "-----BEGIN ") {
		return source
	}
	return t.file(name, strings.ReplaceAll(source, `\n`, "\n")+"\n")
}

func tellPostgres(t *teller) {
	host, port := cmp.Or(t.Socket, t.Host), t.Port
	if strings.Contains(host, ",") {
		var hosts, ports []string
		for one := range strings.SplitSeq(host, ",") {
			name, number, _ := strings.Cut(one, ":")
			hosts, ports = append(hosts, name), append(ports, cmp.Or(number, t.Port))
		}
		host, port = strings.Join(hosts, ","), strings.Join(ports, ",")
	}
	t.unlessOther("PGHOST", host)
	t.unlessOther("PGPORT", port)
	t.unlessOther("PGHOSTADDR", "")
	t.unlessOther("PGSERVICE", "")
	t.export("PGHOST", host)
	t.export("PGPORT", port)
	t.offer("PGUSER", t.User)
	t.offer("PGDATABASE", t.Database)
	t.offer("PGOPTIONS", t.Setting("options"))
	t.offer("PGTARGETSESSIONATTRS", t.Setting("targetsessionattrs"))
	t.export("PGSSLMODE", []string{"disable", "prefer", "require", "verify-ca", "verify-full"}[t.TLS.Mode])
	t.export("PGCHANNELBINDING", t.Setting("channelbinding"))
	if t.Setting("sslrootcert") == "system" {
		t.CA = "system"
	}
	t.export("PGSSLROOTCERT", t.pem("ca", t.CA))
	t.export("PGSSLCERT", t.pem("cert", t.Cert))
	t.export("PGSSLKEY", t.pem("key", t.Key.Reveal()))
	if t.Password.Len() == 0 {
		return
	}
	// A password file ties the password to its host, which \connect cannot undo.
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`).Replace
	var lines strings.Builder
	for one := range strings.SplitSeq(host, ",") {
		if one == "" || one == t.Socket {
			fmt.Fprintf(&lines, "localhost:*:*:*:%s\n", escape(t.Password.Reveal()))
		}
		fmt.Fprintf(&lines, "%s:*:*:%s:%s\n", escape(one), cmp.Or(escape(t.User), "*"), escape(t.Password.Reveal()))
	}
	t.export("PGPASSFILE", t.file("pgpass", lines.String()))
	t.prepare += unchanged(t.run, "PGPASSWORD") + " && unset PGPASSWORD\n"
}

func tellMySQL(t *teller) {
	t.unlessOther("MYSQL_HOST", t.Host)
	t.unlessOther("MYSQL_TCP_PORT", t.Port)
	options := "[client]\n"
	option := func(name, value string) {
		if value != "" {
			options += name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(value) + "\"\n"
		}
	}
	if t.Socket != "" {
		option("socket", t.Socket)
	} else {
		option("host", t.Host)
		option("port", t.Port)
		option("protocol", "tcp")
	}
	option("user", t.User)
	option("password", t.Password.Reveal())
	if t.TLS.Mode != database.Disable {
		option("ssl-ca", t.pem("ca", t.CA))
		option("ssl-cert", t.pem("cert", t.Cert))
		option("ssl-key", t.pem("key", t.Key.Reveal()))
	}
	if t.isMariaDB() {
		options += []string{"skip-ssl\n", "skip-ssl-verify-server-cert\n", "ssl\nskip-ssl-verify-server-cert\n", "ssl-verify-server-cert\n", "ssl-verify-server-cert\n"}[t.TLS.Mode]
	} else {
		option("ssl-mode", []string{"DISABLED", "", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"}[t.TLS.Mode])
	}
	options += "[mysql]\n"
	option("database", t.Database)
	// Not an extra file: ~/.my.cnf would be read after it, and may name another host.
	t.args = []string{"--defaults-file=" + t.file("cnf", options)}
}

func (t *teller) isMariaDB() bool {
	client := t.command.Program
	if filepath.Base(client) != t.program {
		found, _ := policy.Inspect([]string{t.program}, t.command.Dir, t.run.Getenv("PATH"))
		client = found.Program
	}
	resolved, _ := filepath.EvalSymlinks(client)
	return strings.Contains(resolved, "mariadb")
}

func tellRedis(t *teller) {
	t.export("REDISCLI_AUTH", t.Password.Reveal())
	arg := func(option, value string) {
		if value != "" {
			t.args = append(t.args, option, value)
		}
	}
	if t.Socket != "" {
		arg("-s", t.Socket)
	} else {
		arg("-h", t.Host)
		arg("-p", t.Port)
	}
	arg("-n", t.Database)
	if t.Password.Len() > 0 {
		arg("--user", t.User)
	}
	if t.TLS.Mode < database.Require {
		return
	}
	t.args = append(t.args, "--tls")
	if t.TLS.Mode == database.Require {
		t.args = append(t.args, "--insecure")
	}
	arg("--sni", t.Host)
	arg("--cacert", t.pem("ca", t.CA))
	arg("--cert", t.pem("cert", t.Cert))
	arg("--key", t.pem("key", t.Key.Reveal()))
}

// mongoSetup has the shell connect from its first script, since it takes a URL nowhere but in its arguments.
func mongoSetup(command deliver.Command, given deliver.Values) []setup {
	var names []string
	for _, value := range given {
		if mayBeLogin(value.Name) && strings.HasPrefix(value.Text.Reveal(), "mongodb") && strings.Contains(value.Text.Reveal(), "://") {
			names = append(names, value.Name)
		}
	}
	name := choose(names, []string{"MONGODB_URI", "MONGODB_URL", "MONGO_URI", "MONGO_URL", "DATABASE_URL"}, len(names) == 1)
	if name == "" {
		return nil
	}
	return []setup{{"mongosh connects with " + name, func(run *deliver.Run) error {
		return shim{
			program: "mongosh", when: unchanged(run, name), args: []string{"--nodb", "--eval", "void (db = connect(process.env." + name + "))"},
			grammar: grammar{
				text: "--eval=*|*.js|*.mongodb", skips: "--eval|-f|--file", server: "[!-]*|--host*|--port*|--nodb",
				given: "--eval*|-f|--file*|*.js|*.mongodb", fallback: "--shell",
			},
		}.install(run, command)
	}}}
}
