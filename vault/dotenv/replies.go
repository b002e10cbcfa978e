package dotenv

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"path"
	"strings"
	"unicode/utf8"

	"hush/vault/problem"
)

// object is the members of a JSON object.
type object []member

func (o object) get(name string) (member, bool) {
	for _, m := range o {
		if m.name == name {
			return m, true
		}
	}
	return member{}, false
}

func (o object) has(name string) bool {
	_, found := o.get(name)
	return found
}

func (o object) text(name string) string {
	m, _ := o.get(name)
	text, _ := scalar(m.value)
	return text
}

// nests reports whether a member is an object or a list.
func (o object) nests(name string) bool {
	m, found := o.get(name)
	return found && m.nested()
}

// inside returns the members of a nested object or list, with their lines in the whole input.
func (o object) inside(name string) object {
	m, _ := o.get(name)
	return m.members()
}

func (m member) nested() bool { return len(m.value) > 0 && (m.value[0] == '{' || m.value[0] == '[') }

func (m member) members() object {
	if !m.nested() {
		return nil
	}
	members, _ := splitJSON(string(m.value)) // it was parsed as part of the whole
	for i := range members {
		members[i].line += m.line - 1
	}
	return members
}

// unwrap returns the variables in the reply of a tool that hush knows, and the
// members of any other object as they are.
func unwrap(o object, line int) (object, error) {
	switch kind := o.text("kind"); {
	case o.nests("sops"):
		sops, _ := o.get("sops")
		return nil, stillEncrypted(sops.line)
	case o.has("ARN") && (o.has("SecretString") || o.has("SecretBinary")):
		return awsSecret(o)
	case o.nests("SecretValues"):
		return unwrapEach(o.inside("SecretValues"))
	case o.nests("Parameters"):
		return pairs(o.inside("Parameters"))
	case o.nests("Parameter"):
		parameter, _ := o.get("Parameter")
		return pairs(object{parameter})
	case o.nests("envs"): // Vercel
		return pairs(o.inside("envs"))
	case o.has("lease_id") && o.nests("data"): // HashiCorp Vault
		if data := o.inside("data"); data.nests("data") && data.has("metadata") {
			return data.inside("data"), nil
		}
		return o.inside("data"), nil
	case o.has("AccessKeyId") && o.has("SecretAccessKey"):
		return awsKeys(o), nil
	case o.inside("Credentials").has("SecretAccessKey"):
		return awsKeys(o.inside("Credentials")), nil
	case o.inside("AccessKey").has("SecretAccessKey"):
		return awsKeys(o.inside("AccessKey")), nil
	case o.has("private_key") && o.has("client_email"), o.text("type") == "authorized_user", o.text("type") == "external_account":
		return nil, isDocument(line, "a Google credential file", "GOOGLE_APPLICATION_CREDENTIALS")
	case o.has("clientSecret") && o.has("tenantId"):
		return nil, isDocument(line, "an Azure credential file", "AZURE_CREDENTIALS")
	case !o.has("apiVersion") || kind == "":
		return o, nil
	case kind == "Config":
		return nil, isDocument(line, "a kubeconfig", "KUBECONFIG")
	case strings.HasSuffix(kind, "List") && o.nests("items"):
		return unwrapEach(o.inside("items"))
	case kind == "ConfigMap":
		return o.inside("data"), nil
	case kind == "Secret":
		return kubernetesSecret(o)
	}
	return nil, lineError(line, "this Kubernetes object is neither a Secret nor a ConfigMap", "run kubectl get secret NAME -o json | {}", problem.Do("import", "-"))
}

func unwrapEach(elements object) (all object, err error) {
	for _, element := range elements {
		members := element.members()
		if members.nests("items") || members.nests("SecretValues") {
			return nil, nestedError(element.line)
		}
		members, err = unwrap(members, element.line)
		if err != nil {
			return nil, err
		}
		all = append(all, members...)
	}
	return all, nil
}

// pairs reads a list of {"key", "value"} or {"name", "value"}, as Infisical,
// Vercel and AWS's Parameter Store print it.
func pairs(elements object) (object, error) {
	paths := map[string]string{}
	for i, element := range elements {
		var pair struct {
			Key, Name, Type string
			Value           json.RawMessage
			Decrypted       bool
		}
		err := json.Unmarshal(element.value, &pair)
		withheld := pair.Type == "sensitive" || pair.Type == "encrypted" && !pair.Decrypted
		switch {
		case err != nil || pair.Value == nil && !withheld:
			return nil, lineError(element.line, `expected an object with "key" and "value"`, flatShape, problem.Do("add", "NAME", "< FILE"))
		case withheld:
			pair.Value = json.RawMessage("null")
		case pair.Type == "SecureString" && strings.HasPrefix(string(pair.Value), `"AQICAH`):
			return nil, lineError(element.line, "this SSM parameter is still encrypted", "run the aws command again with --with-decryption")
		}
		whole := cmp.Or(pair.Key, pair.Name)
		name := path.Base(whole)
		if other, taken := paths[name]; taken && other != whole {
			return nil, lineError(element.line, "two parameters end in the same name", "import one path at a time, each into a set of its own")
		}
		paths[name] = whole
		elements[i].name, elements[i].value = name, pair.Value
	}
	return elements, nil
}

// awsSecret reads the reply of AWS Secrets Manager's get-secret-value.
func awsSecret(reply object) (object, error) {
	secret, isText := reply.get("SecretString")
	if !isText {
		secret, _ = reply.get("SecretBinary")
	}
	text, _ := scalar(secret.value)
	members, err := splitJSON(text)
	if err != nil || !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, lineError(secret.line, "this AWS secret is one value, not a list of names and values",
			"run the aws command with --query "+secret.name+" --output text | {}", problem.Do("add", "NAME"))
	}
	for i := range members {
		members[i].line = secret.line
	}
	return members, nil
}

func awsKeys(credentials object) (keys object) {
	names := map[string]string{"AccessKeyId": "AWS_ACCESS_KEY_ID", "SecretAccessKey": "AWS_SECRET_ACCESS_KEY", "SessionToken": "AWS_SESSION_TOKEN"}
	for _, m := range credentials {
		if name := names[m.name]; name != "" {
			keys = append(keys, member{name, m.value, m.line})
		}
	}
	return keys
}

func kubernetesSecret(secret object) (object, error) {
	data := secret.inside("data")
	for i, m := range data {
		if string(m.value) == "null" {
			continue
		}
		encoded, _ := scalar(m.value)
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || !utf8.Valid(decoded) {
			return nil, lineError(m.line, "this value in a Kubernetes Secret's data is not base64 of text", "put text under stringData, and leave a binary value out")
		}
		data[i].value, _ = json.Marshal(string(decoded))
	}
	return append(data, secret.inside("stringData")...), nil
}
