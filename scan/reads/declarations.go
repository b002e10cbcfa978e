package reads

import "strings"

// schemeDefaults handles django-environ's Env(DEBUG=(bool, False)), which gives later reads a default.
func schemeDefaults(c *code) {
	t := c.t
	defaulted := map[string]bool{}
	for i := range t {
		if t.code(i+1) == "=" && t.code(i+2) == "(" && t.is(t.up(i)-1, "Env", "FileAwareEnv") && isUpperName(t.word(i)) {
			defaulted[t.word(i)] = true
			c.add(t.word(i), c.offset(i), Optional)
		}
	}
	for i, read := range c.reads {
		if defaulted[read.Name] {
			c.reads[i].Need = Optional
		}
	}
}

// prefixedBlocks handles environs' `with env.prefixed("APP_"):`. Inner blocks come first, so prefixes nest.
func prefixedBlocks(c *code) {
	t := c.t
	for i, blocks := len(t)-1, 0; i >= 0 && blocks < near; i-- {
		if t[i].Text != "prefixed" || t.code(t.pathStart(i)-1) != "with" {
			continue
		}
		blocks++
		from, to := c.lineAt(c.offset(i)), c.lineAt(c.offset(t.blockEnd(i)-1))
		for j, read := range c.reads {
			if name := t.literal(i+2) + read.Name; read.Line > from && read.Line <= to && isName(name) {
				c.reads[j].Name = name
			}
		}
	}
}

// annotationPlaceholders reads Spring's @Value("${FOO}"), and the like in any annotation.
func annotationPlaceholders(c *code) {
	t := c.t
	for i := range t {
		if !strings.Contains(t.literal(i), "${") {
			continue
		}
		paren := t.up(i)
		if t.is(paren, "[", "{") {
			paren = t.up(paren)
		}
		if name := t.pathStart(paren - 1); t.code(paren) != "(" || t.code(name-1) != "@" && t.code(name-3) != "@" { // or @field:Value
			continue
		}
		for ref := range dollars(t.literal(i)) {
			if isUpperName(ref.name) && ref.braced {
				c.add(ref.name, c.offset(i), requiredIf(ref.bare() && !c.has("@Conditional") && !c.has("@Profile")))
			}
		}
	}
}

// buildScriptOutput notes what a Rust build script sets for env!.
func buildScriptOutput(c *code) {
	for i := range c.t {
		if _, rest, found := strings.Cut(c.t.literal(i), ":rustc-env="); found {
			c.built = append(c.built, strings.Clone(leadingName(rest)))
		}
	}
}

// attributeFields reads Rust's #[arg(env = "FOO")] and #[envconfig(from = "FOO")].
func attributeFields(c *code) {
	t := c.t
	for i := range t {
		list := t.up(i)
		if word := t.word(i); word != "env" && word != "from" || t.code(list-3) != "#" || !t.is(list-1, "arg", "clap", "structopt", "envconfig", "config") {
			continue
		}
		field := t.find(t.after(list-2), i+near, ":")
		for field >= 0 && t.up(field) != t.up(list-2) {
			field = t.find(field+1, i+near, ":")
		}
		name, at := strings.ToUpper(t.word(field-1)), field
		if t.is(i+1, "=", "(") {
			name, at = t.literal(i+2)+c.values[t.word(i+2)], i
		}
		defaulted := t.find(list, field, "default", "default_value", "default_value_t", "default_values_t", "default_value_os_t") >= 0
		c.add(name, c.offset(at), requiredIf(!defaulted && !t.is(field+1, "Option", "bool", "Vec") && !c.has("Subcommand")))
	}
}

// terraformVariables reads the inputs of a root module; a child module's come from its caller.
func terraformVariables(c *code) {
	t := c.t
	if !strings.HasSuffix(c.file, ".tf") || strings.Contains("/"+c.file, "/modules/") {
		return
	}
	for i := range t {
		if t.code(i) != "variable" || t.up(i) >= 0 || t.code(i+2) != "{" {
			continue
		}
		required := true
		for j := i + 3; j < t.after(i+2); j = t.after(j) {
			required = required && (t.code(j) != "default" || t.code(j+1) != "=")
		}
		c.add("TF_VAR_"+t[i+1].Text, c.offset(i), requiredIf(required))
	}
}

// symfonyStrings reads '%env(FOO)%' and #[Autowire(env: 'FOO')] in PHP, and lists given to phpdotenv.
func symfonyStrings(c *code) {
	t := c.t
	for i := range t {
		switch text := t.literal(i); {
		case len(text) > len("%env(") && strings.Contains(text, "%env("):
			c.symfonyText(text, c.offset(i))
		case t.code(i-2) == "env" && t.code(t.up(i)-1) == "Autowire":
			c.symfonyText("%env("+text+")%", c.offset(i))
		case t.code(i) == "required" && t.code(i+2) == "[" && c.has("otenv"):
			for _, item := range c.items(i + 2) {
				c.add(t.literal(item), c.offset(item), Required)
			}
		}
	}
}
