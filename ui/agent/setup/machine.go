// Package setup gives coding agents hush's tools, hook and deny rules, by editing their
// user-level configuration and leaving the rest of each file as it is.
//
// Those files hold other tools' keys, so no preview or error quotes them.
package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"hush/vault"
	"hush/vault/problem"
	"hush/vault/safefile"
)

// Machine says where the clients and hush are. Its paths are absolute.
type Machine struct {
	Home     string // the user's home folder
	Hush     string // the program that clients are to start
	HushHome string // where the vault is
	OS       string // as runtime.GOOS
	// Env supplies PATH and the variables that move a client's files. It may be nil.
	Env map[string]string
}

// Local returns this machine, as the running process sees it.
func Local(hushHome string) (Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Machine{}, problem.With(err, "set HOME to your home folder")
	}
	m := Machine{Home: home, OS: runtime.GOOS, Env: map[string]string{}}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		m.Env[name] = value
	}
	if m.HushHome, err = filepath.Abs(hushHome); err != nil {
		return Machine{}, err
	}
	if m.Hush, err = os.Executable(); err != nil {
		return Machine{}, err
	}
	// A package manager's link outlives the versioned file behind it.
	if link := m.lookPath("hush"); safefile.Same(link, m.Hush) {
		m.Hush = link
	}
	return m, nil
}

// Installed returns the clients found on this machine.
func (m Machine) Installed() []Client {
	return slices.DeleteFunc(m.Clients(), func(c Client) bool { return !c.Installed })
}

// Find returns a client, installed or not, by its name, title or program.
func (m Machine) Find(name string) (Client, error) {
	bare := strings.NewReplacer(" ", "", "-", "", "_", "").Replace
	var names []string
	for _, c := range m.Clients() {
		for _, known := range append([]string{c.Name, c.Title}, c.programs...) {
			if strings.EqualFold(bare(known), bare(name)) {
				return c, nil
			}
		}
		names = append(names, c.Name)
	}
	return Client{}, problem.New("hush does not know that agent", "choose one of "+strings.Join(names, ", "))
}

func (m Machine) hasDefaultHome() bool { return m.HushHome == vault.DefaultHome(m.Home) }

// folder returns the folder in a variable, or else one under the home folder.
func (m Machine) folder(variable, underHome string) string {
	if dir := m.Env[variable]; filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(m.Home, underHome)
}

func (m Machine) pick(linux, macOS string) string {
	if m.OS == "darwin" {
		return macOS
	}
	return linux
}

func (m Machine) lookPath(program string) string {
	if filepath.IsAbs(program) {
		return program
	}
	for _, dir := range filepath.SplitList(m.Env["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}
