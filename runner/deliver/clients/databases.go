package clients

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/runner/deliver/database"
	"hush/runner/deliver/mysql"
	"hush/runner/deliver/postgres"
	"hush/runner/deliver/redis"
	"hush/runner/policy"
	"hush/vault/shell"
)

// client is a database's command-line client.
type client struct {
	program string
	kind    *database.Kind
	// usual are the names that win, in order, where several values are logins of the kind.
	usual []string
	grammar
	configure func(*builder)
}

func databaseClient(program string) (client, bool) {
	c := client{program: program}
	switch program {
	case "psql", "pg_dump", "pg_dumpall", "pg_restore", "pg_isready", "pgbench":
		c.kind, c.configure = postgres.Kind(), configurePostgres
		c.usual = []string{"DATABASE_URL", "POSTGRES_URL", "POSTGRESQL_URL", "DB_URL", "DB_PASSWORD", "PGPASSWORD", "POSTGRES_PASSWORD"}
		c.reconnects = "*hostaddr*=*"
		c.server = `-h*|-p*|--ho*|--po*|*postgres://*|*postgresql://*|*host=*|*host\ =*|*hostaddr*=*|*port=*|*service=*`
		c.valued, c.skips = "dhpUfFjZEnNtTSeILPl", "-[UfFjZEnNtTSeILP]|--file"
		c.text = "--[!dhp]*=*"
		if program == "psql" {
			c.valued, c.skips = "dhpUcfvLoFPRT", "-[UcfvLoFPRT]|--command|--file|--set|--variable"
			c.text += "|-[cv]?*"
		}
		if program == "pg_dumpall" {
			c.valued, c.skips = "dhpUfESl", "-[UfESl]|--file"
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
		c.kind, c.configure = mysql.Kind(), configureMySQL
		c.usual = []string{"DATABASE_URL", "MYSQL_URL", "DB_URL", "DB_PASSWORD", "MYSQL_PASSWORD", "MYSQL_PWD"}
		c.server = "-[hPS]*|--ho*|--port*|--so*|--defaults-*|--no-defaults|--login-path*|--loose-*|--dns-srv*"
		c.valued, c.skips, c.reconnects = "hPSupDe", "-[uDe]|--execute", mysqlConnect()
		if strings.HasSuffix(program, "dump") {
			c.valued, c.skips, c.reconnects = "hPSupABVrwT", "-[urwT]|--user|--result-file|--where|--ignore-table|--default-character-set|--max-allowed-packet|--set-gtid-purged", ""
			c.given = "[!-]*|-[ABV]*|--all-databases|--databases|--help|--version"
		}
	case "redis-cli", "valkey-cli":
		c.kind, c.configure = redis.Kind(), configureRedis
		c.usual = []string{"REDIS_URL", "REDIS_PASSWORD"}
		c.server, c.optionsFirst = "-h|-p|-s|-u|--cluster", true
	default:
		return c, false
	}
	return c, true
}

// mysqlConnect matches the client's own connect command, which takes a host and sends
// it the same password. In a word, or after a word, a quote or prose's punctuation, connect is only text.
func mysqlConnect() string {
	const command = `[Cc][Oo][Nn][Nn][Ee][Cc][Tt][[:space:]]*|`
	starts := []string{``, `\ `, `-*e`, `-*e\ `, `*[![:alpha:]\ \'\"%_:.,]`, `*[![:alpha:]%_:.,]\ `}
	return strings.Join(starts, command) + command + `*\\r[[:space:]]*`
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
		if isExposed(run, given, name) {
			return refusing(c.program, c.grammar, name).install(run, command)
		}
		login, ok := c.kind.LoginIn(run.Env(), name)
		if !ok {
			return nil
		}
		b := &builder{shim: shim{program: c.program, grammar: c.grammar, when: ":", login: name}, Login: login, run: run, command: command}
		c.configure(b)
		return cmp.Or(b.err, b.install(run, command))
	}}}
}

// isExposed reports a value of the caller's own, which may be real, in a run whose files no sandbox hides.
func isExposed(run *deliver.Run, given deliver.Values, name string) bool {
	value, _ := given.Get(name)
	return value.Callers && run.StandInsOnly
}

// refusing returns a shim that keeps a client from its default server.
func refusing(program string, g grammar, name string) shim {
	return shim{program: program, grammar: g, prepare: fmt.Sprintf(
		`echo "hush: your shell sets %[1]s, so %[2]s was not told of it and nothing was run" >&2
echo "hint: unset %[1]s, or name the server with the client's own options" >&2; exit 125`, name, program)}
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

// builder makes a shim from a login.
type builder struct {
	shim
	database.Login
	run     *deliver.Run
	command deliver.Command
	err     error
}

func (b *builder) export(name, value string) {
	if value != "" {
		b.prepare += fmt.Sprintf("export %s=%s\n", name, shell.Quote(value))
	}
}

// offer is export for a variable that the caller may choose.
func (b *builder) offer(name, value string) {
	if value != "" {
		b.prepare += fmt.Sprintf("[ -n \"${%s-}\" ] || export %[1]s=%s\n", name, shell.Quote(value))
	}
}

// unlessOther leaves the client alone if a variable that it reads names another server.
func (b *builder) unlessOther(name, value string) {
	b.when += fmt.Sprintf(` && { [ -z "${%s-}" ] || [ "$%[1]s" = %s ]; }`, name, shell.Quote(value))
}

func (b *builder) file(name, content string) string {
	path, err := b.run.PrivateFile("client."+b.program+"."+name, content)
	b.err = cmp.Or(b.err, err)
	return path
}

// pem returns a path for what is a path or PEM text.
func (b *builder) pem(name, source string) string {
	if !strings.Contains(source, "-----BEGIN ") {
		return source
	}
	return b.file(name, strings.ReplaceAll(source, `\n`, "\n")+"\n")
}

func configurePostgres(b *builder) {
	host, port := cmp.Or(b.Socket, b.Host), b.Port
	if strings.Contains(host, ",") {
		var hosts, ports []string
		for one := range strings.SplitSeq(host, ",") {
			name, number, _ := strings.Cut(one, ":")
			hosts, ports = append(hosts, name), append(ports, cmp.Or(number, b.Port))
		}
		host, port = strings.Join(hosts, ","), strings.Join(ports, ",")
	}
	b.unlessOther("PGHOST", host)
	b.unlessOther("PGPORT", port)
	b.unlessOther("PGHOSTADDR", "")
	b.unlessOther("PGSERVICE", "")
	b.export("PGHOST", host)
	b.export("PGPORT", port)
	b.offer("PGUSER", b.User)
	b.offer("PGDATABASE", b.Database)
	b.offer("PGOPTIONS", b.Setting("options"))
	b.offer("PGTARGETSESSIONATTRS", b.Setting("targetsessionattrs"))
	b.export("PGSSLMODE", []string{"disable", "prefer", "require", "verify-ca", "verify-full"}[b.TLS.Mode])
	b.export("PGCHANNELBINDING", b.Setting("channelbinding"))
	if b.Setting("sslrootcert") == "system" {
		b.CA = "system"
	}
	b.export("PGSSLROOTCERT", b.pem("ca", b.CA))
	b.export("PGSSLCERT", b.pem("cert", b.Cert))
	b.export("PGSSLKEY", b.pem("key", b.Key.Reveal()))
	if b.Password.Len() == 0 {
		return
	}
	// A password file ties the password to its host, which \connect cannot undo.
	escape := strings.NewReplacer(`\`, `\\`, ":", `\:`).Replace
	var lines strings.Builder
	for one := range strings.SplitSeq(host, ",") {
		if one == "" || one == b.Socket {
			fmt.Fprintf(&lines, "localhost:*:*:*:%s\n", escape(b.Password.Reveal()))
		}
		fmt.Fprintf(&lines, "%s:*:*:%s:%s\n", escape(one), cmp.Or(escape(b.User), "*"), escape(b.Password.Reveal()))
	}
	b.export("PGPASSFILE", b.file("pgpass", lines.String()))
	b.prepare += unchanged(b.run, "PGPASSWORD") + " && unset PGPASSWORD\n"
}

func configureMySQL(b *builder) {
	b.unlessOther("MYSQL_HOST", b.Host)
	b.unlessOther("MYSQL_TCP_PORT", b.Port)
	options := "[client]\n"
	option := func(name, value string) {
		if value != "" {
			options += name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(value) + "\"\n"
		}
	}
	if b.Socket != "" {
		option("socket", b.Socket)
	} else {
		option("host", b.Host)
		option("port", b.Port)
		option("protocol", "tcp")
	}
	option("user", b.User)
	option("password", b.Password.Reveal())
	if b.TLS.Mode != database.Disable {
		option("ssl-ca", b.pem("ca", b.CA))
		option("ssl-cert", b.pem("cert", b.Cert))
		option("ssl-key", b.pem("key", b.Key.Reveal()))
	}
	if b.isMariaDB() {
		options += []string{"skip-ssl\n", "skip-ssl-verify-server-cert\n", "ssl\nskip-ssl-verify-server-cert\n", "ssl-verify-server-cert\n", "ssl-verify-server-cert\n"}[b.TLS.Mode]
	} else {
		option("ssl-mode", []string{"DISABLED", "", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"}[b.TLS.Mode])
	}
	options += "[mysql]\n"
	option("database", b.Database)
	if b.given != "" && b.Database != "" {
		b.fallback = shell.Quote(b.Database) // mysqldump takes it only as an argument
	}
	// Not an extra file: ~/.my.cnf would be read after it, and may name another host.
	b.args = []string{"--defaults-file=" + b.file("cnf", options)}
}

func (b *builder) isMariaDB() bool {
	client := b.command.Program
	if filepath.Base(client) != b.program {
		found, _ := policy.Inspect([]string{b.program}, b.command.Dir, b.run.Getenv("PATH"))
		client = found.Program
	}
	resolved, _ := filepath.EvalSymlinks(client)
	return strings.Contains(resolved, "mariadb")
}

func configureRedis(b *builder) {
	b.export("REDISCLI_AUTH", b.Password.Reveal())
	arg := func(option, value string) {
		if value != "" {
			b.args = append(b.args, option, value)
		}
	}
	if b.Socket != "" {
		arg("-s", b.Socket)
	} else {
		arg("-h", b.Host)
		arg("-p", b.Port)
	}
	arg("-n", b.Database)
	if b.Password.Len() > 0 {
		arg("--user", b.User)
	}
	if b.TLS.Mode < database.Require {
		return
	}
	b.args = append(b.args, "--tls")
	if b.TLS.Mode == database.Require {
		b.args = append(b.args, "--insecure")
	}
	arg("--sni", b.Host)
	arg("--cacert", b.pem("ca", b.CA))
	arg("--cert", b.pem("cert", b.Cert))
	arg("--key", b.pem("key", b.Key.Reveal()))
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
		s := shim{
			program: "mongosh", login: name, args: []string{"--nodb", "--eval", "void (db = connect(process.env." + name + "))"},
			grammar: grammar{
				text: "--eval=*|*.js|*.mongodb", skips: "--eval|-f|--file", server: "[!-]*|--host*|--port*|--nodb",
				given: "--eval*|-f|--file*|*.js|*.mongodb", fallback: "--shell",
			},
		}
		if isExposed(run, given, name) {
			s = refusing(s.program, s.grammar, name)
		}
		return s.install(run, command)
	}}}
}
