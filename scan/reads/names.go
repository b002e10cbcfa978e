package reads

import (
	"slices"
	"strings"

	"hush/vault/varname"
)

func isName(s string) bool { return varname.Valid(s) && !isDigit(s[0]) }

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool { return c >= 'a' && c <= 'z' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isUpperName reports whether s is spelled as variables are by custom. Idioms
// that could mean something else count only with such a name.
func isUpperName(s string) bool {
	if len(s) < 2 || !isUpper(s[0]) || s[len(s)-1] == '_' {
		return false
	}
	for i := range len(s) {
		if c := s[i]; !isUpper(c) && !isDigit(c) && c != '_' {
			return false
		}
	}
	return true
}

// isPrefix reports whether s is spelled like APP_.
func isPrefix(s string) bool {
	return strings.HasSuffix(s, "_") && isUpperName(strings.TrimRight(s, "_"))
}

// leadingName returns the identifier that s starts with.
func leadingName(s string) string {
	end := 0
	for end < len(s) && (isUpper(s[end]) || isLower(s[end]) || s[end] == '_' || end > 0 && isDigit(s[end])) {
		end++
	}
	return s[:end]
}

// oneOf reports whether word is in list.
func oneOf(word string, list ...string) bool { return slices.Contains(list, word) }

// wordsOf splits getEnvVar, GetENV and get_env_var into lower-case words.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && (isUpper(name[i]) || isLower(name[i]))
		hump := letter && i > start && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if letter && !hump {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		start = i
		if !letter {
			start++
		}
	}
	return words
}

func mentionsEnv(name string) bool {
	for i := 2; i < len(name); i++ {
		if name[i]|0x20 == 'v' && (name[i-2:i+1] == "env" || name[i-2:i+1] == "Env" || name[i-2:i+1] == "ENV") {
			return true
		}
	}
	return false
}

var (
	envWords       = []string{"env", "getenv", "environ", "environment", "envvar", "envvars", "dotenv", "envs"}
	insistingWords = []string{"must", "require", "required", "mandatory", "ensure", "assert", "expect", "throw", "fail", "die", "panic", "fatal", "raise", "exit"}
	gettingWords   = []string{
		"get", "read", "fetch", "lookup", "parse", "check", "try", "maybe", "optional", "opt", "safe", "or", "else", "with", "as", "from",
		"default", "fallback", "is", "var", "vars", "variable", "value", "val", "key", "secret", "setting", "config", "string", "str",
		"int", "integer", "uint", "number", "num", "float", "bool", "boolean", "flag", "list", "array", "slice", "duration", "url", "json",
		"port", "enabled", "true", "truthy", "server", "public", "runtime", "os", "system", "has",
	}
)

// soundsLikeRead reports whether a function's name alone says that it reads
// the environment: mustEnv, get_env_var, Env.int, but not setEnv or withEnv.
func soundsLikeRead(receiver, function string) bool {
	words := wordsOf(function)
	if !mentionsEnv(function) {
		// Any dictionary may be called env, so its methods prove nothing.
		if !mentionsEnv(receiver) || !isUpper(receiver[0]) && oneOf(function, "get", "has", "fetch", "key?", "value") {
			return false
		}
		words = append(wordsOf(strings.TrimSuffix(strings.TrimSuffix(receiver, "s"), "Util")), words...)
	} else if len(words) == 1 && receiver != "" && words[0] != "getenv" || oneOf(words[0], "with", "is") {
		return false // command.env(name, value) writes
	}
	env := false
	for _, word := range words {
		if slices.Contains(envWords, word) {
			env = true
		} else if !slices.Contains(gettingWords, word) && !slices.Contains(insistingWords, word) {
			return false
		}
	}
	return env && !oneOf(function, "Environment", "environment")
}

// insists reports whether a function's name says that it fails without a value.
func insists(function string) bool {
	return slices.ContainsFunc(wordsOf(function), func(word string) bool { return slices.Contains(insistingWords, word) })
}
