package catalog

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hush/vault/hosts"
	"hush/vault/varname"
)

func TestEveryServiceIsFoundAndWellFormed(t *testing.T) {
	all := Services()
	if len(all) < 40 || !slices.IsSortedFunc(all, func(a, b Service) int { return strings.Compare(a.Name, b.Name) }) {
		t.Errorf("%d services, or not sorted", len(all))
	}
	for _, service := range all {
		for _, cli := range append([]string{service.Name}, service.CLIs...) {
			if found, _ := ForCLI("/usr/bin/" + cli); found.Name != service.Name && service.Name != "supabase" {
				t.Errorf("%s belongs to %q, want %s", cli, found.Name, service.Name)
			}
		}
		if service.Variables[0].Optional {
			t.Errorf("%s starts with no required variable", service.Name)
		}
		for _, variable := range service.Variables {
			for _, name := range append([]string{variable.Name}, variable.Aliases...) {
				if found, _ := ForVariable(name); found.Name != service.Name || !varname.Valid(name) {
					t.Errorf("%s belongs to %q, want %s", name, found.Name, service.Name)
				}
				got := Hosts(name, nil)
				if cleaned, err := hosts.Clean(got); err != nil || !slices.Equal(cleaned, got) {
					t.Errorf("%s: hosts %v are not in stored form: %v", name, got, err)
				}
				if !variable.setting && variable.noStandIn != notHTTP && IsPlain(name, "short-fake") {
					t.Errorf("%s is taken for a setting", name)
				}
			}
		}
	}
	for name := range strings.FieldsSeq(`fal openai anthropic gemini google openrouter groq mistral replicate huggingface elevenlabs deepgram
		stripe github vercel cloudflare resend sendgrid twilio slack notion linear figma unsplash supabase aws postgres mongodb redis pinecone
		tailscale tailscale-token genmedia claude hf gh git wrangler psql mongosh redis-cli GitHub`) {
		if _, ok := Find(name); !ok {
			t.Errorf("%s is missing", name)
		}
	}
	if _, ok := Find(""); ok {
		t.Error("found a service with no name")
	}
}

func TestHosts(t *testing.T) {
	for _, c := range []struct{ name, sibling, want string }{
		{"OPENAI_API_KEY", "", "api.openai.com"},
		{"VITE_OPENAI_API_KEY", "", "api.openai.com"},
		{"GH_TOKEN", "GH_HOST=github.com", "api.github.com ghcr.io github.com npm.pkg.github.com raw.githubusercontent.com uploads.github.com"},
		{"GH_TOKEN", "GH_HOST=git.example.test", ""},
		{"OPENAI_API_KEY", "OPENAI_BASE_URL=", "api.openai.com"},
		{"OPENAI_API_KEY", "GROQ_BASE_URL=http://localhost", "api.openai.com"},
		{"OPENAI_API_KEY", "OPENAI_BASE_URL=https://api.openai.com/v1", "api.openai.com"},
		{"OPENAI_API_KEY", "OPENAI_BASE_URL=http://localhost:11434/v1", ""},
		{"OPENAI_API_KEY", "OPENAI_API_BASE=${GATEWAY}", ""},
		{"SUPABASE_SERVICE_ROLE_KEY", "SUPABASE_URL=https://Abc123.example.test/", "abc123.example.test"},
		{"NEXT_PUBLIC_SUPABASE_ANON_KEY", "NEXT_PUBLIC_SUPABASE_URL=http://127.0.0.1:54321", "127.0.0.1"},
		{"SUPABASE_ANON_KEY", "SUPABASE_URL=FAKE0key0in0the0wrong0place", ""},
		{"SUPABASE_ANON_KEY", "", ""},
		{"SUPABASE_URL", "SUPABASE_URL=https://abc.example.test", ""},
		{"FAL_KEY", "", "api.alpha.fal.ai api.fal.ai fal.run queue.fal.run rest.alpha.fal.ai rest.fal.ai"},
		{"CLERK_SECRET_KEY", "", "api.clerk.com api.clerk.dev"},
		{"GITLAB_ACCESS_TOKEN", "", "gitlab.com"},
		{"GITLAB_TOKEN", "GL_HOST=git.example.test", ""},
		{"SENTRY_AUTH_TOKEN", "SENTRY_HOST=https://sentry.example.test", ""},
		{"DATABASE_URL", "", ""},
		{"MY_KEY", "", ""},
	} {
		name, value, _ := strings.Cut(c.sibling, "=")
		if got := strings.Join(Hosts(c.name, map[string]string{name: value}), " "); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.name, c.sibling, got, c.want)
		}
	}
}

func TestNoStandIn(t *testing.T) {
	for name, want := range map[string]string{
		"AWS_SECRET_ACCESS_KEY": signs, "STRIPE_WEBHOOK_SECRET": signs, "JWT_SECRET": signs, "APP_PRIVATE_KEY": signs,
		"RAILS_MASTER_KEY": signs, "LOCKBOX_MASTER_KEY": signs, "FERNET_KEY": signs, "MEILI_MASTER_KEY": "",
		"DATABASE_URL": notHTTP, "DB_PASSWORD": notHTTP, "DISCORD_TOKEN": inMessage,
		"STRIPE_SECRET_KEY": "", "MY_TOKEN": "", "UPSTASH_REDIS_REST_TOKEN": "",
	} {
		if got := NoStandIn(name); got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPreview(t *testing.T) {
	for value, want := range map[string]string{
		"sk_test_FAKE0000": "sk_test_", "sk-ant-api03-FAKE0000": "sk-ant-api03-", "sk-FAKE0000": "sk-",
		"postgres://app:FAKE@db/app": "postgres://", "-----BEGIN FAKE KEY-----": "-----BEGIN ",
		"": "", "sk-FAKE": "", "fake://password": "", "fake_prefix_0123456789": "",
	} {
		if got := Preview(value); got != want+"••••••" {
			t.Errorf("%q: got %q", value, got)
		}
	}
	if got := PublicPrefix("postgres://app:FAKE@db/app"); got != "" {
		t.Errorf("a scheme is no provider's prefix: %q", got)
	}
}

func TestPreviewDoesNotDependOnTheSecretPart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, service := range Services() {
		for _, prefix := range service.prefixes {
			if got := Preview(prefix + randomText(random, alphanumeric, 8+random.IntN(200))); got != prefix+dots {
				t.Errorf("%s: got %q", prefix, got)
			}
		}
	}
}

func TestIsReference(t *testing.T) {
	for value, want := range map[string]bool{
		"op://vault/item/field": true, "ENC[AES256_GCM,data:FAKE]": true, "encrypted:FAKE": true,
		"https://example.test": false, "stop://x": false, "": false,
	} {
		if IsReference(value) != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}
