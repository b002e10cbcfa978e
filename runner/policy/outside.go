package policy

import "slices"

// outsiders cannot work in the sandbox: they gain privileges, or have a service outside do their work.
var outsiders = []string{
	"sudo", "doas", "su", "pkexec", "run0", "runuser",
	"docker", "docker-compose", "podman", "podman-compose", "nerdctl", "kind", "k3d", "minikube", "act",
	"systemctl", "systemd-run", "snap", "flatpak",
}

// NeedsOutside names the program in c, wrappers included, that cannot work in
// the sandbox. It is empty if there is none.
func (c Command) NeedsOutside() string {
	for _, step := range c.steps {
		for _, name := range step.names {
			if slices.Contains(outsiders, name) {
				return name
			}
		}
	}
	return ""
}
