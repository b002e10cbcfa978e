package call

import (
	"cmp"
	"unicode/utf8"

	"hush/runner/action"
	"hush/runner/httpcall"
	"hush/runner/terms"
)

const passwordName = "PASSWORD"

// Fetch asks the person for a password, and gets a URL with it.
type Fetch struct {
	URL    string `json:"url"`
	User   string `json:"user,omitempty"`
	Header string `json:"header,omitempty"`
}

func (*Fetch) Kind() string { return "fetch" }

func (f *Fetch) Summary() string { return "GET " + withoutLogin(f.URL) }

func (*Fetch) Size() int { return 0 }

func (f *Fetch) Plan(p *action.Planner) error {
	user := cmp.Or(f.User, "user")
	call, err := httpcall.Prepare(httpcall.PasswordCall(f.URL, user, f.Header, passwordName), []httpcall.Secret{{Name: passwordName}})
	if err != nil {
		return err
	}
	p.Title, p.Summary, p.Names = "Password required", "GET "+call.URL, []string{passwordName}
	p.Prompts = []action.Prompt{{Name: passwordName, Noun: "password"}}
	sent := terms.Term{Label: "Sent as", Text: "Basic auth, for " + user, Vital: true}
	if f.Header != "" {
		sent.Label, sent.Text = "Sent in", "header "+f.Header
	}
	p.State(terms.Term{Label: "URL", Text: call.URL, Tone: terms.Main, Vital: true}, sent, terms.Once("it asks for a password"))
	p.Do = func(e *action.Execution) (action.Result, error) {
		result, err := send(e, call, "")
		result.PasswordLength = utf8.RuneCountInString(e.Typed[passwordName].Reveal())
		return result, err
	}
	return nil
}
