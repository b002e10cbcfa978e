package reads

import (
	"bytes"
	"strings"
	"sync"

	"hush/scan/lex"
)

// language is all that is known of one language. A new one is one more entry in languages.
type language struct {
	suffixes string
	syntax   *lex.Syntax
	idioms   []idiom
	members  bool                // object.FOO reads FOO
	results  bool                // a call's ? or unwrap is about errors, and says nothing of a wrapper's variable
	anyCase  bool                // names need not be in capitals
	plain    func([]byte) []byte // rewrites the source, line for line
	forces   bool                // value! fails on nothing
	tuples   bool                // a, b = x, y assigns both
	homes    []home
	imports  []string      // text near the top that calls for a close reading
	clues    []string      // text that calls for a close reading, though it is in no idiom
	extras   []func(*code) // declarations that no idiom can describe

	once       sync.Once
	anchors    map[string][]*idiom // by first word
	envWords   map[string]bool     // the clues and the words of idioms that have "env" in them
	plainClues [][]byte            // the clues that a search for "env" does not find
	initials   [256]bool           // of the anchors
}

// home describes the files that may declare settings which another file ties to the environment.
type home struct {
	paths string // words, one of which is in the path
	text  string // what marks a declaration
	link  string // what precedes, on that line, the name by which a file elsewhere is known to be one of them
}

func (h home) holds(file string, data []byte) bool {
	for word := range strings.FieldsSeq(h.paths) {
		if strings.Contains(file, word) {
			return bytes.Contains(data, []byte(h.text))
		}
	}
	return false
}

// links returns the base classes or schemas that a file's declarations name.
func (h home) links(data []byte) (names []string) {
	for at := 0; h.link != "" && len(names) < maxMentions; {
		i := bytes.Index(data[at:], []byte(h.text))
		if i < 0 {
			break
		}
		line := data[at+bytes.LastIndexByte(data[at:at+i], '\n')+1:]
		line, _, _ = bytes.Cut(line[:min(len(line), 120)], []byte("\n"))
		if _, rest, found := bytes.Cut(line, []byte(h.link)); found {
			names = append(names, leadingName(string(rest)))
		}
		at += i + len(h.text)
	}
	return names
}

// idiom is one way to read a variable.
type idiom struct {
	// code is a run of tokens. In it _ stands for the variable's name and * for
	// any token. With no _ it is an object that holds the whole environment.
	code     string
	required bool     // fails when unset, unless a default follows; of an object, when indexed
	upper    bool     // may mean something else, so counts only with an upper-case name
	when     string   // counts only in a file that holds this text
	expands  bool     // _ is a text with $NAME in it
	list     bool     // _ is the first of several names, any of which will do
	options  bool     // a further argument is an option, not a default
	prefix   bool     // _ starts the names that are read; with no _, it lists the environment
	sections bool     // A:B is the variable A__B
	except   []string // names that are not variables here; a final * matches any ending

	tokens []lex.Token
	anchor int
	module string // of an imported object: where it comes from
}

var (
	slashes = lex.Span{Open: "//", Close: "\n", Comment: true}
	stars   = lex.Span{Open: "/*", Close: "*/", Comment: true}
	nested  = lex.Span{Open: "/*", Close: "*/", Comment: true, Nests: true}
	hash    = lex.Span{Open: "#", Close: "\n", Comment: true}
	double  = lex.Span{Open: `"`, Close: `"`, OneLine: true}
	single  = lex.Span{Open: `'`, Close: `'`, OneLine: true}
)

// quote is a string that may span lines, with code after the given opener.
func quote(open, code string) lex.Span {
	return lex.Span{Open: open, Close: strings.TrimLeft(open, "Ffr$@"), Code: code}
}

func oneLine(s lex.Span) lex.Span { s.OneLine = true; return s }
func raw(s lex.Span) lex.Span     { s.Raw = true; return s }

// Keys of $_SERVER that describe the request.
var requestKeys = []string{
	"HTTP_*", "REQUEST_*", "SERVER_*", "REMOTE_*", "SCRIPT_*", "PHP_*", "CONTENT_*", "DOCUMENT_*", "CONTEXT_*", "REDIRECT_*", "ORIG_*",
	"PATH_*", "SSL_*", "QUERY_STRING", "HTTPS", "AUTH_TYPE", "GATEWAY_INTERFACE", "UNENCODED_URL",
}

var languages = sync.OnceValue(func() []*language {
	rubySpans := []lex.Span{
		hash, {Open: "=begin", Close: "\n=end", Comment: true}, {Open: "__END__", Close: "\x00", Comment: true},
		quote(`"`, "#{"), quote(`'`, ""), oneLine(quote("`", "#{")),
	}
	rubyIdioms := []idiom{{code: "ENV"}, {code: "require_keys(_", list: true, required: true}}
	jvmIdioms := []idiom{
		{code: "System.getenv()"}, {code: "System.getenv(_"}, {code: "System.env"}, {code: "sys.env"},
		{code: "sys.env(_", required: true}, {code: "environmentVariable(_"}, {code: "dotenv.get(_"}, {code: "dotenv[_"},
		{code: "env.getProperty(_", upper: true}, {code: "environment.getProperty(_", upper: true},
		{code: "ConfigProperty(name = _", upper: true, required: true}, {code: "getRequiredProperty(_", upper: true, required: true},
		{code: "getenv(_", when: "import static java.lang.System."}, {code: "getenv(_", when: "import java.lang.System.getenv"},
	}
	return []*language{
		{
			suffixes: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro node deno bun tsx zx",
			syntax: &lex.Syntax{Regexes: true, Spans: []lex.Span{
				slashes, stars, {Open: "<!--", Close: "-->", Comment: true}, double, single, quote("`", "${"),
			}},
			members: true,
			clues:   []string{"ConfigService", "ConfigModule", "Joi.", "$env", "ProcessEnv", "createEnv"},
			homes:   []home{{"conf env", "ject({", "export const "}}, // object( and strictObject(, by their rarest letter
			idioms: []idiom{
				{code: "process.env"}, {code: "process!.env"}, {code: "Bun.env"}, {code: "Deno.env.toObject()"}, {code: "Deno.env"}, {code: "Netlify.env"},
				{code: "import.meta.env", except: []string{"MODE", "DEV", "PROD", "SSR", "BASE_URL"}},
				{code: "loadEnv(", upper: true},
				{code: "get(_", upper: true}, {code: "getOrThrow(_", upper: true, required: true},
				{code: "env.get(_", upper: true, when: "env-var"}, {code: "env.get(_", upper: true, when: "#start/env"},
				{code: "env: _", upper: true, when: "convict"}, {code: ").env(_)", upper: true, when: "commander"},
				{code: "Config.*(_", upper: true, required: true, when: "effect"},
				{code: "env(_", required: true, when: "prisma/config"},
				{code: "defineSecret(_", required: true, when: "firebase-functions"},
			},
			extras: []func(*code){schemaKeys, optionRows, validatedClasses},
		},
		{
			suffixes: ".py python python3 python2 uv",
			syntax: &lex.Syntax{Spans: []lex.Span{
				hash, quote(`"""`, ""), quote(`'''`, ""), double, single,
				quote(`f"""`, "{"), quote(`f'''`, "{"), oneLine(quote(`f"`, "{")), oneLine(quote(`f'`, "{")),
				oneLine(quote(`rf"`, "{")), oneLine(quote(`rf'`, "{")), oneLine(quote(`fr"`, "{")), oneLine(quote(`fr'`, "{")),
				oneLine(quote(`F"`, "{")), oneLine(quote(`F'`, "{")),
			}},
			tuples: true,
			clues:  []string{"BaseSettings", "Settings):", "Env", "FileAwareEnv", "os as "},
			homes:  []home{{"conf setting", "class ", "("}},
			idioms: []idiom{
				{code: "os.environ.copy()", required: true}, {code: "os.environ", required: true}, {code: "_os.environ", required: true},
				{code: "environ", required: true, when: "from os import"}, {code: "getenv(_"},
				{code: "from_prefixed_env(_", prefix: true}, {code: "envvar_prefix=_", prefix: true},
				{code: "get_from_dict_or_env(*, *, _"}, {code: "get_from_env(*, _"},
				{code: "envvar=_"}, {code: "envvar=[_", list: true}, {code: "expandvars(_", expands: true},
				{code: "env(_", upper: true, required: true}, {code: "env.*(_", upper: true, required: true},
				{code: "config(_", upper: true, required: true, when: "decouple"},
				{code: "config(_", upper: true, required: true, when: "starlette.config"},
			},
			extras: []func(*code){settingsClasses, schemeDefaults, prefixedBlocks},
		},
		{
			suffixes: ".go",
			syntax:   &lex.Syntax{Chars: true, Spans: []lex.Span{slashes, stars, double, raw(quote("`", ""))}},
			idioms: []idiom{
				{code: "os.Getenv(_"}, {code: "os.LookupEnv(_"}, {code: "syscall.Getenv(_"}, {code: "os.ExpandEnv(_", expands: true},
				{code: "BindEnv(*, _", list: true}, {code: "MustBindEnv(*, _", list: true},
				{code: "EnvVars: []string{_", list: true}, {code: "EnvVars(_", list: true}, {code: "EnvVar: _"}, {code: "Envar(_"},
				{code: "Environ(", prefix: true}, {code: "Provider(_", prefix: true, upper: true, when: "/providers/env"}, {code: "ProviderWithValue(_", prefix: true},
			},
			tuples:  true,
			clues:   []string{"AutomaticEnv", "SetEnvPrefix", "envconfig"},
			imports: []string{`/viper"`, "/providers/env"},
			extras:  []func(*code){structTags, viperKeys, optionRows},
		},
		{
			suffixes: ".rb .rake .ru .gemspec .jbuilder Gemfile Rakefile Fastfile Appfile Vagrantfile Podfile Capfile ruby .cr",
			syntax:   &lex.Syntax{Regexes: true, Suffixes: true, Percent: '%', Heredoc: lex.Span{Open: "<<", Code: "#{"}, Spans: rubySpans},
			idioms:   rubyIdioms,
		},
		{
			suffixes: ".erb",
			syntax:   &lex.Syntax{Suffixes: true, Island: lex.Span{Open: "<%", Close: "%>"}, Spans: rubySpans},
			idioms:   rubyIdioms,
		},
		{
			suffixes: ".haml .slim",
			syntax:   &lex.Syntax{Suffixes: true, Spans: []lex.Span{{Open: "-#", Close: "\n", Comment: true}, oneLine(quote(`"`, "#{")), single}},
			idioms:   rubyIdioms,
		},
		{
			suffixes: ".ejs",
			syntax:   &lex.Syntax{Island: lex.Span{Open: "<%", Close: "%>"}, Spans: []lex.Span{slashes, stars, double, single}},
			members:  true,
			idioms:   []idiom{{code: "process.env"}},
		},
		{
			suffixes: ".php .phtml php",
			syntax: &lex.Syntax{
				Arrows: true, Heredoc: lex.Span{Open: "<<<", Code: "{$"}, Island: lex.Span{Open: "<?", Close: "?>"},
				Spans: []lex.Span{slashes, stars, hash, quote(`"`, "{$"), quote(`'`, "")},
			},
			clues: []string{"_SERVER"},
			idioms: []idiom{
				{code: "$_ENV"}, {code: "$_SERVER", upper: true, except: requestKeys}, {code: "getenv(_", options: true}, {code: "env(_"},
				{code: "Env.get(_"}, {code: "Env.getOrFail(_", required: true},
				{code: "required(_", upper: true, required: true, when: "otenv"}, {code: "ifPresent(_", upper: true, when: "otenv"},
			},
			extras: []func(*code){symfonyStrings},
		},
		{
			suffixes: ".rs",
			syntax: &lex.Syntax{Chars: true, Spans: []lex.Span{
				slashes, nested, quote(`"`, ""), raw(quote(`r"`, "")),
				{Open: `r#"`, Close: `"#`, Raw: true}, {Open: `r##"`, Close: `"##`, Raw: true}, {Open: `br#"`, Close: `"#`, Raw: true},
			}},
			idioms: []idiom{
				{code: "env::var(_"}, {code: "var_os(_"}, {code: "option_env!(_"},
				{code: "dotenvy::var(_"}, {code: "dotenv::var(_"}, {code: "var(_", upper: true, when: "env::"},
				{code: "Environment::with_prefix(_", prefix: true}, {code: "Env::prefixed(_", prefix: true}, {code: "env::vars(", prefix: true},
				{code: "env!(_", required: true}, {code: "dotenv!(_", required: true}, {code: "env(_)", upper: true, when: "clap"},
			},
			results: true,
			clues:   []string{"envy"},
			extras:  []func(*code){envyStructs, attributeFields, buildScriptOutput},
		},
		{
			suffixes: ".java .scala .sbt",
			syntax:   &lex.Syntax{Chars: true, Spans: []lex.Span{slashes, stars, quote(`"""`, ""), double}},
			clues:    []string{"${", "@ConfigProperty"},
			idioms:   jvmIdioms,
			extras:   []func(*code){annotationPlaceholders},
		},
		{
			suffixes: ".kt .kts .gradle .groovy",
			syntax:   &lex.Syntax{Spans: []lex.Span{slashes, stars, raw(quote(`"""`, "${")), oneLine(quote(`"`, "${")), single}},
			members:  true,
			forces:   true,
			clues:    []string{"@Value", `\${`},
			idioms:   jvmIdioms,
			extras:   []func(*code){annotationPlaceholders},
		},
		{
			suffixes: ".cs .fs .fsx .csx",
			syntax: &lex.Syntax{Chars: true, Spans: []lex.Span{
				slashes, stars, raw(quote(`"""`, "")), raw(quote(`@"`, "")), raw(quote(`$@"`, "{")), oneLine(quote(`$"`, "{")), double,
			}},
			idioms: []idiom{
				{code: "GetEnvironmentVariable(_", options: true}, {code: "GetEnvironmentVariable _"},
				{code: "Configuration[_", sections: true}, {code: "configuration[_", sections: true}, {code: "_configuration[_", sections: true},
				{code: "config[_", sections: true, when: "IConfiguration"}, {code: "_config[_", sections: true, when: "IConfiguration"},
				{code: "*.GetValue(_", sections: true, when: "onfiguration"}, {code: "AddEnvironmentVariables(_", prefix: true},
			},
			clues:   []string{"onfiguration", "GetSection("},
			homes:   []home{{text: "class ", link: "class "}, {text: "record ", link: "record "}},
			extras:  []func(*code){optionClasses},
			anyCase: true,
			plain:   withoutNameof,
		},
		{
			suffixes: ".ex .exs",
			syntax: &lex.Syntax{Suffixes: true, Percent: '~', Spans: []lex.Span{
				hash, quote(`"""`, "#{"), quote(`'''`, ""), quote(`"`, "#{"), single, {Open: `~S"""`, Close: `"""`},
			}},
			idioms: []idiom{
				{code: "System.get_env(_"}, {code: "System.fetch_env(_"}, {code: "System.fetch_env!(_", required: true},
				{code: "System.get_env _"}, {code: "System.fetch_env! _", required: true}, {code: "ok, *} = System.fetch_env(_", required: true},
				{code: "_ |> System.get_env"}, {code: "_ |> System.fetch_env!", required: true},
				{code: "System.get_env()"}, {code: "system, _}", upper: true}, {code: "env!(_", upper: true, required: true},
			},
		},
		{
			suffixes: ".swift",
			forces:   true,
			syntax: &lex.Syntax{Spans: []lex.Span{
				slashes, nested, quote(`"""`, `\(`), oneLine(quote(`"`, `\(`)), {Open: `#"`, Close: `"#`, Raw: true},
			}},
			idioms: []idiom{
				{code: "processInfo.environment"}, {code: "ProcessInfo().environment"}, {code: "Context.environment"},
				{code: "getenv(_"}, {code: "Environment.get(_"},
			},
		},
		{
			suffixes: ".dart",
			forces:   true,
			syntax: &lex.Syntax{Spans: []lex.Span{
				slashes, stars, quote(`"""`, "${"), quote(`'''`, "${"), oneLine(quote(`"`, "${")), oneLine(quote(`'`, "${")),
			}},
			idioms: []idiom{{code: "Platform.environment"}, {code: "dotenv.env"}, {code: "dotenv.get(_", required: true}, {code: "fromEnvironment(_"}},
		},
		{
			suffixes: ".c .h .cc .cpp .hpp .cxx .m .mm .zig",
			syntax:   &lex.Syntax{Chars: true, Spans: []lex.Span{slashes, stars, double}},
			idioms:   []idiom{{code: "getenv(_"}, {code: "secure_getenv(_"}, {code: "qgetenv(_"}, {code: "getEnvVarOwned(*, _"}},
		},
		{
			suffixes: ".lua lua",
			syntax: &lex.Syntax{Spans: []lex.Span{
				{Open: "--[[", Close: "]]", Comment: true}, {Open: "--", Close: "\n", Comment: true}, {Open: "[[", Close: "]]", Raw: true}, double, single,
			}},
			idioms: []idiom{{code: "os.getenv(_"}},
		},
		{
			suffixes: ".pl .pm perl",
			syntax:   &lex.Syntax{Regexes: true, Spans: []lex.Span{hash, {Open: "=head", Close: "\n=cut", Comment: true}, double, single}},
			members:  true,
			idioms:   []idiom{{code: "$ENV"}},
		},
		{
			suffixes: ".r .R Rscript",
			syntax:   &lex.Syntax{Spans: []lex.Span{hash, double, single}},
			idioms:   []idiom{{code: "Sys.getenv(_"}},
		},
		{
			suffixes: ".tf .hcl",
			syntax:   &lex.Syntax{Heredoc: lex.Span{Open: "<<", Code: "${"}, Spans: []lex.Span{hash, slashes, stars, oneLine(quote(`"`, "${"))}},
			clues:    []string{"variable"},
			idioms:   []idiom{{code: "get_env(_", required: true}},
			extras:   []func(*code){terraformVariables},
		},
		{
			suffixes: ".prisma",
			syntax:   &lex.Syntax{Spans: []lex.Span{slashes, stars, double}},
			idioms:   []idiom{{code: "env(_", required: true}},
		},
	}
})

// compile cuts the idioms into tokens, the first time that the language is met.
func (l *language) compile() {
	l.once.Do(func() {
		plain := lex.Syntax{Suffixes: l.syntax.Suffixes}
		l.anchors = map[string][]*idiom{}
		l.envWords = map[string]bool{}
		for _, clue := range l.clues {
			if mentionsEnv(clue) {
				l.envWords[clue] = true
			} else {
				l.plainClues = append(l.plainClues, []byte(clue))
			}
		}
		for _, idiom := range l.idioms {
			idiom.tokens = plain.Tokens(idiom.code, nil)
			for _, token := range idiom.tokens {
				l.envWords[token.Text] = mentionsEnv(token.Text)
			}
			for idiom.tokens[idiom.anchor].Kind != lex.Word || idiom.tokens[idiom.anchor].Text == "_" {
				idiom.anchor++
			}
			word := idiom.tokens[idiom.anchor].Text
			l.anchors[word] = append(l.anchors[word], &idiom)
			l.initials[word[0]] = true
		}
	})
}

func (i *idiom) excepts(name string) bool { return matchesAny(name, i.except...) }

// matchesAny reports whether name is in a list whose words may end in *.
func matchesAny(name string, list ...string) bool {
	for _, word := range list {
		if prefix, open := strings.CutSuffix(word, "*"); name == word || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
