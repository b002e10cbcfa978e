package catalog

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Part is a part of an HTTP request.
type Part string

// The parts that can carry a credential.
const (
	InHeader Part = "header"
	InQuery  Part = "query field"
	InPath   Part = "path after"
	InBody   Part = "body field"
)

// Place is where a request carries a credential. In a path, Name is all that comes before it.
type Place struct {
	In   Part
	Name string
}

func (p Place) String() string { return fmt.Sprintf("%s %+q", p.In, p.Name) }

// UsualPlace reports whether a service's own SDKs put the named credential in
// this place, in a request for this path.
func UsualPlace(name string, place Place, requestPath string) bool {
	if place.In == InHeader {
		place.Name = strings.ToLower(place.Name)
		if place.Name == "authorization" {
			return true
		}
	}
	if place.In == InBody && !isTokenEndpoint(requestPath) {
		return false
	}
	if _, variable, found := lookup(name); found {
		name = variable.Name
	}
	return slices.Contains(placesOf(withoutBundlerPrefix(name)), place)
}

func isTokenEndpoint(requestPath string) bool {
	last := path.Base(requestPath)
	return strings.HasSuffix(requestPath, "/oauth.v2.access") ||
		(last == "token" || last == "access_token") && (strings.Contains(requestPath, "oauth") || strings.Contains(requestPath, "connect/") || path.Dir(requestPath) == "/")
}

// placesOf lists the places besides Authorization, with headers in lower case.
func placesOf(name string) []Place {
	switch name {
	case "ANTHROPIC_API_KEY", "EXA_API_KEY":
		return []Place{{InHeader, "x-api-key"}}
	case "AZURE_OPENAI_API_KEY", "PINECONE_API_KEY", "QDRANT_API_KEY", "BREVO_API_KEY":
		return []Place{{InHeader, "api-key"}}
	case "BRAVE_API_KEY":
		return []Place{{InHeader, "x-subscription-token"}}
	case "CLOUDFLARE_API_KEY":
		return []Place{{InHeader, "x-auth-key"}}
	case "DD_API_KEY":
		return []Place{{InHeader, "dd-api-key"}}
	case "DD_APP_KEY":
		return []Place{{InHeader, "dd-application-key"}}
	case "DEEPGRAM_API_KEY":
		return []Place{{InHeader, "sec-websocket-protocol"}}
	case "ELEVENLABS_API_KEY":
		return []Place{{InHeader, "xi-api-key"}}
	case "FIGMA_ACCESS_TOKEN":
		return []Place{{InHeader, "x-figma-token"}}
	case "GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_MAPS_API_KEY":
		return []Place{{InHeader, "x-goog-api-key"}, {InQuery, "key"}}
	case "GITLAB_TOKEN":
		return []Place{{InHeader, "private-token"}}
	case "POSTMARK_SERVER_TOKEN":
		return []Place{{InHeader, "x-postmark-server-token"}}
	case "SUPABASE_ANON_KEY", "SUPABASE_SERVICE_ROLE_KEY":
		return []Place{{InHeader, "apikey"}, {InQuery, "apikey"}}
	case "TELEGRAM_BOT_TOKEN":
		return []Place{{InPath, "/bot"}, {InPath, "/file/bot"}}
	case "UNSPLASH_ACCESS_KEY":
		return []Place{{InQuery, "client_id"}}
	case "VAULT_TOKEN":
		return []Place{{InHeader, "x-vault-token"}}
	}
	// OAuth 2.0 (RFC 6749) names these fields for every provider.
	for _, field := range []string{"client_id", "client_secret", "refresh_token"} {
		if strings.HasSuffix(strings.ToLower(name), field) {
			return []Place{{InBody, field}}
		}
	}
	return nil
}
