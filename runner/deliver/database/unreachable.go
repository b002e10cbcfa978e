package database

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hush/runner/deliver"
	"hush/vault/safefile"
)

// unreachable says why the command could not reach a stand-in, or hush the server. It looks up no name.
func unreachable(host string, command deliver.Command) string {
	if containerName(host) && !inHostsFile(host) && !inContainer() {
		return "its host has a name that only a container can resolve"
	}
	if driver := httpDriver(host, command); driver != "" {
		return driver + " sends the password over HTTP"
	}
	return ""
}

func containerName(host string) bool {
	return host != "localhost" && !strings.ContainsAny(host, ".:") ||
		strings.HasSuffix(host, ".docker.internal") || strings.HasSuffix(host, ".containers.internal")
}

func inHostsFile(host string) bool {
	hosts, _ := os.ReadFile("/etc/hosts")
	return slices.Contains(strings.Fields(strings.ToLower(string(hosts))), host)
}

func inContainer() bool {
	return slices.ContainsFunc([]string{"/.dockerenv", "/run/.containerenv", "/run/secrets/kubernetes.io"}, func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	})
}

// httpDriver returns the package through which the project reaches this host without the database's own protocol.
func httpDriver(host string, command deliver.Command) string {
	switch {
	case strings.HasPrefix(command.Runtime, "pg") || strings.HasPrefix(command.Runtime, "mysql") || command.Runtime == "psql":
		return ""
	case strings.HasSuffix(host, ".neon.tech") || strings.HasSuffix(host, ".vercel-storage.com"):
		return dependency(command.Dir, "@neondatabase/serverless", "@vercel/postgres", "@prisma/adapter-neon")
	case strings.HasSuffix(host, ".psdb.cloud"):
		return dependency(command.Dir, "@planetscale/database", "@prisma/adapter-planetscale")
	}
	return ""
}

// dependency returns the first of these packages that a package.json in dir or above it names.
func dependency(dir string, drivers ...string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifest, _ := safefile.Read(filepath.Join(dir, "package.json"), 1<<20)
		for _, driver := range drivers {
			if bytes.Contains(manifest, []byte(`"`+driver+`"`)) {
				return driver
			}
		}
	}
	return ""
}
