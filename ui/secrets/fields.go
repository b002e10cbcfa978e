package secrets

import (
	"strings"

	"hush/sets"
	"hush/ui/kit"
	"hush/vault"
	"hush/vault/dotenv"
	"hush/vault/hosts"
	"hush/vault/problem"
)

func nameField(name, help string) *kit.Field {
	field := kit.TextField("Name", name, help).Require()
	field.Check = vault.CheckName
	return field
}

func valueField(label, help string) *kit.Field {
	field := kit.SecretField(label, help)
	field.Multiline = true
	return field
}

func hostsField(list []string, help string) *kit.Field {
	field := kit.TextField("Hosts", strings.Join(list, ", "), hostsHelp+" "+help)
	field.Check = func(string) error {
		_, err := hosts.Clean(splitHosts(field))
		return err
	}
	return field
}

func generateInto(value *kit.Field) []kit.Binding {
	return []kit.Binding{{Key: "ctrl+g", Label: "generate", Do: func() { value.Set(sets.Generate()) }}}
}

func splitHosts(field *kit.Field) []string {
	return strings.Fields(strings.ReplaceAll(field.Value(), ",", " "))
}

// splitInto takes a pasted line of a .env file apart, so that its value is never shown as a name.
func splitInto(name, value *kit.Field) func(string) (bool, error) {
	return func(text string) (taken bool, err error) {
		if !strings.ContainsAny(strings.TrimSpace(text), "=\r\n") {
			return false, nil
		}
		file, err := dotenv.Read(strings.NewReader(text))
		if err != nil || len(file.Entries) != 1 || len(file.Notes) > 0 {
			return true, problem.New("that paste is neither a name nor one clear NAME=value", "paste a value into its own field; i in the pane imports a whole file")
		}
		name.Set(file.Entries[0].Name)
		value.Set(file.Entries[0].Value)
		return true, nil
	}
}
