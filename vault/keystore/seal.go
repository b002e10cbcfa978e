package keystore

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	"filippo.io/age/plugin"

	"hush/vault/identity"
	"hush/vault/problem"
)

const passphraseTries = 3

func underPassphrase(passphrase string) place {
	return func(secret string) (record, prompt, error) {
		recipient, err := identity.Passphrase(passphrase)
		if err != nil {
			return record{}, nil, err
		}
		body, err := seal(secret, recipient)
		return record{kind: Passphrase, body: body}, func(Question) (string, error) { return passphrase, nil }, err
	}
}

func unsealWithPassphrase(body string, ask prompt) (string, error) {
	question := Question{Text: "Passphrase for your hush key", Secret: true}
	for range passphraseTries {
		passphrase, err := ask(question)
		if err != nil {
			return "", err
		}
		question.Text = "Wrong passphrase. Try again"
		key, err := age.NewScryptIdentity(passphrase)
		if err != nil {
			continue // it was empty
		}
		secret, err := unseal(body, key)
		if err == nil {
			return secret, nil
		} else if !errors.Is(err, age.ErrIncorrectIdentity) {
			return "", problem.With(fmt.Errorf("the sealed hush key %w", errDamaged), restoreHint, restoreOp())
		}
	}
	return "", problem.With(ErrWrongPassphrase, "try again; if it is lost, move the file named identity out of hush's home, and "+restoreHint, restoreOp())
}

func (s *Store) underPlugin(identityFile string) place {
	return func(secret string) (record, prompt, error) {
		rec := record{kind: Plugin}
		for line := range strings.FieldsSeq(identityFile) {
			if _, _, err := plugin.ParseIdentity(line); err == nil {
				rec.plugin = line
				break
			}
		}
		ask := s.Prompt
		if ask == nil {
			ask = func(Question) (string, error) { return "", ErrLocked }
		}
		key, program, err := s.findPlugin(rec.plugin, ask)
		if err != nil {
			return rec, nil, err
		}
		rec.program = program
		rec.body, err = seal(secret, key.Recipient())
		return rec, ask, err
	}
}

func (s *Store) unsealWithPlugin(rec record, ask prompt) (string, error) {
	key, program, err := s.findPlugin(rec.plugin, ask)
	if err != nil {
		return "", err
	}
	// age finds plugins on PATH, and PATH must not choose who is given the PIN.
	if program != rec.program {
		return "", problem.New(fmt.Sprintf("PATH leads to %s, but the key was sealed with %s", program, rec.program),
			"put that program first on PATH or, if it has moved, correct the program line in "+s.Path())
	}
	secret, err := unseal(rec.body, key)
	if err != nil {
		return "", problem.With(fmt.Errorf("%w: %w", ErrLocked, err), "plug in the hardware key and try again")
	}
	return secret, nil
}

func (s *Store) findPlugin(line string, ask prompt) (key *plugin.Identity, program string, err error) {
	key, err = plugin.NewIdentity(line, &plugin.ClientUI{
		DisplayMessage: func(name, message string) error { s.notify(name + ": " + message); return nil },
		WaitTimer:      func(name string) { s.notify("waiting for the " + name + " plugin; it may need a touch") },
		RequestValue: func(_, text string, secret bool) (string, error) {
			return ask(Question{Text: strings.TrimRight(text, ": "), Secret: secret})
		},
		Confirm: func(_, text, yes, no string) (bool, error) {
			if no != "" {
				text += " (n: " + no + ")"
			}
			answer, err := ask(Question{Text: text + " (y: " + yes + ")"})
			return strings.EqualFold(answer, "y"), err
		},
	})
	if err != nil {
		return nil, "", problem.New("that is not an age plugin identity", "give the file that the plugin wrote; it has a line that starts with AGE-PLUGIN-")
	}
	if program, err = exec.LookPath("age-plugin-" + key.Name()); err != nil {
		return nil, "", problem.New("age-plugin-"+key.Name()+" is not on PATH", "install the plugin and try again")
	}
	return key, program, nil
}

func seal(secret string, recipient age.Recipient) (string, error) {
	sealed, err := identity.EncryptTo(recipient, []byte(secret+"\n"))
	if err != nil {
		return "", fmt.Errorf("could not seal the key: %w", err)
	}
	var text strings.Builder
	armored := armor.NewWriter(&text)
	_, err = armored.Write(sealed)
	err = errors.Join(err, armored.Close())
	return text.String(), err
}

func unseal(body string, key age.Identity) (string, error) {
	plain, err := age.Decrypt(armor.NewReader(strings.NewReader(body)), key)
	if err != nil {
		return "", err
	}
	secret, err := io.ReadAll(plain)
	return string(secret), err
}
