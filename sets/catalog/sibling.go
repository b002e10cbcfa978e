package catalog

import (
	"net/url"
	"strings"

	"hush/vault/hosts"
)

// SiblingHosts returns the host of ACME_URL for ACME_TOKEN, where the catalogue knows neither.
func SiblingHosts(name string, siblings map[string]string) []string {
	if _, known := ForVariable(name); known || NoStandIn(name) != "" {
		return nil
	}
	// A bare _KEY or _SECRET is as often for signing, as APP_KEY is beside APP_URL.
	for _, ending := range []string{"_API_KEY", "_API_TOKEN", "_ACCESS_TOKEN", "_AUTH_TOKEN", "_APIKEY", "_TOKEN"} {
		service, found := strings.CutSuffix(name, ending)
		if !found {
			continue
		}
		for _, address := range []string{"_API_URL", "_API_BASE_URL", "_API_BASE", "_BASE_URL", "_ENDPOINT", "_URL", "_API_HOST", "_HOST", "_ADDR"} {
			parsed, err := url.Parse(siblings[service+address])
			if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" {
				continue
			}
			cleaned, _ := hosts.Clean([]string{parsed.Host})
			return cleaned
		}
		break
	}
	return nil
}
