package dotenv

import (
	"encoding/json"
	"strings"

	"hush/vault/problem"
	"hush/vault/varname"
)

// firstStatement returns the first line that is neither blank nor a comment, and its number.
func firstStatement(text string) (string, int) {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !endsStatement(line) && line[0] != ';' {
			return strings.TrimSpace(line), number
		}
	}
	return "", 0
}

// readText picks the reader for what an exporter or a person wrote.
func readText(found *collector, text string) error {
	first, line := firstStatement(text)
	var inner string
	switch {
	case startsAsJSON(text):
		return readJSON(found, text)
	case strings.HasPrefix(first, `"{`) && json.Unmarshal([]byte(text), &inner) == nil:
		return readJSON(found, inner) // as aws prints it for --query SecretString
	case strings.HasPrefix(first, pemBegin):
		return isDocument(line, "a PEM key or certificate", "NAME")
	case strings.HasPrefix(first, "=== "):
		return lineError(line, "this is the table that heroku config prints for people", "run heroku config --json | {}", problem.Do("import", "-"))
	case strings.HasPrefix(first, "[") && strings.HasSuffix(first, "]"):
		return readAWSProfile(found, text, line)
	case isYAML(first, text):
		return readYAML(found, text)
	}
	err := readEnv(found, text)
	if at, encrypted := found.index["sops_mac"]; encrypted {
		return stillEncrypted(found.Entries[at].Line)
	}
	return err
}

func stillEncrypted(line int) error {
	return lineError(line, "this file is still encrypted by sops", "run sops -d --output-type json FILE | {}", problem.Do("import", "-"))
}

func isDocument(line int, what, name string) error {
	return lineError(line, "this is "+what+": one credential, not a list of variables", "store the whole file with {}", problem.Do("add", name, "< FILE"))
}

// readAWSProfile reads ~/.aws/credentials, if it has one profile.
func readAWSProfile(found *collector, text string, start int) error {
	if !strings.Contains(strings.ToLower(text), "aws_secret_access_key") {
		return lineError(start, "this is an INI file, and hush cannot tell which variables its sections stand for",
			"write NAME=value lines, or store the whole file with {}", problem.Do("add", "NAME", "< FILE"))
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		name, value, assigns := strings.Cut(line, "=")
		switch {
		case number <= start || endsStatement(line) || line[0] == ';':
			continue
		case line[0] == '[':
			return lineError(number, "this AWS file has several profiles",
				"run aws configure export-credentials --profile NAME | {}", problem.Do("import", "-"))
		case !assigns:
			return lineError(number, "expected name = value in this profile", "remove the line")
		}
		name = "AWS_" + strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), "AWS_")
		if err := found.assign(Entry{name, strings.Trim(value, blanks+`"'`), number}); err != nil {
			return err
		}
	}
	return nil
}

// inVercelBlock reports whether Vercel wrote the lines after a comment.
func inVercelBlock(before bool, comment string) bool {
	return strings.HasPrefix(comment, "# Created by Vercel CLI") || strings.HasPrefix(comment, "# Vercel CLI environment variables") ||
		before && !strings.HasPrefix(comment, "# End Vercel CLI")
}

// vercelLine reads NAME="value" as `vercel env pull` writes it: nothing is
// escaped but line breaks, and nothing is a reference.
func vercelLine(line string) (name, value string, ok bool) {
	name, value, _ = strings.Cut(line, `="`)
	value, closed := strings.CutSuffix(value, `"`)
	if !closed || !varname.Valid(name) {
		return "", "", false
	}
	// In a JSON document, a \n inside a string is the document's own.
	var document strings.Builder
	inString := false
	for i := 0; i < len(value); i++ {
		switch pair := value[i:min(i+2, len(value))]; {
		case pair == `\n` && !inString:
			document.WriteByte('\n')
			i++
		case value[i] == '\\' && inString:
			document.WriteString(pair)
			i++
		default:
			inString = inString != (value[i] == '"')
			document.WriteByte(value[i])
		}
	}
	if startsAsJSON(value) && json.Valid([]byte(document.String())) {
		return name, document.String(), true
	}
	return name, strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value), true
}
