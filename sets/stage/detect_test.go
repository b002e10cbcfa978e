package stage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	dir := t.TempDir()
	manifest := `{"scripts": {"dev": "vite", "check": "tsc && vitest run", "build": "npm test && vite build", "bundle": "tsc -b && next build",
		"build:eu": "vite build --mode staging", "ship": "npm test && npm run bundle", "loop": "npm run loop", "preview": "vite preview",
		"serve": "NODE_ENV=production node server.js", "test:e2e": "npm run build && playwright test", "lint": "eslint src test"}}`
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	has := func(stage string) bool {
		return slices.Contains([]string{Production, "staging", "preview", "ci", "docker", "eu-west"}, stage)
	}
	for want, lines := range map[string][]string{
		"test": {
			"npm test", "npm t", "pnpm run test:e2e", "yarn test:staging", "bun test", "npm run check", "pnpm --filter web test", "npm -w web test",
			"pytest tests/test_production.py", "python3.12 -m pytest", "uv run --with x pytest", "python manage.py test", "go test ./...",
			"npx vitest@3 run", "bundle exec rspec", "bin/rails test", "bin/rails db:test:prepare", "php artisan test", "vendor/bin/phpunit",
			"env A=b timeout -s KILL 5 nice cargo test", "env NODE_ENV=test node app.js", "rails s -e test", "vite --mode=test", "make lint test",
			"./gradlew clean test", "node --test", "node --run test", "./scripts/run-tests.sh", "turbo run test", "docker compose run web pytest",
			`sh -c 'cd web && CI=1 npm test 2>&1 | tail -5'`, `bash -lc "export RAILS_ENV=test; rails db:migrate"`, "hush run -- jest",
			"npx knex migrate:rollback --env test", "node seed.js --mode test", "bundle exec sidekiq -e test", "pnpm exec sequelize db:migrate --env test",
			"npm --loglevel warn test", "pnpm -r --workspace-concurrency 1 test", "go -C api test ./...", "python manage.py --settings x test", "sh -c -- pytest",
			"bundle exec rake", "./mvnw clean install", "make check", "npm tst", "bin/rails t", "dotnet watch test", "./gradlew check", "python setup.py test", "nx run-many --target=lint,test",
			"dotenv -e .env.test -- prisma migrate reset", "node --env-file-if-exists=api/.env.test.local seed.js",
		},
		"production": {
			"npm run migrate:prod", "npm run serve", "./deploy-prod.sh", "vercel --prod", "env NODE_ENV=production node app.js",
			"rails c -e production", "docker compose -f compose.prod.yml up", `sh -c 'echo go; make deploy ENV=prod'`,
		},
		"production build": {
			"npm run build", "yarn build:web", "npm run bundle", "npx next build", "pnpm vite build", "turbo build", "nx run web:build",
			"npm --loglevel silent run build", "vite -c vite.config.ts build", "nx run-many --target=build",
		},
		"staging build":         {"npm run build:staging", "npm run build:eu", "npm run build -- --mode staging", "vite --mode staging build"},
		"development build":     {"npm run build:dev", "vite build --mode development"},
		"staging":               {"npm run dev -- --mode staging", "flyctl deploy --app shop-staging"},
		"eu-west":               {"npm run deploy:eu-west"},
		"development":           {"npm run dev", "turbo run dev --filter test-utils"},
		"test,production build": {"npm run ship"},
		"": {
			"node app.js", "npm ci", "npm install --production vitest", "npm run preview", "npm run lint", "npm run loop", "npm run migrate:qa", "go build",
			"uv add pytest", "ls test", "test -f x", "git push origin production", "psql test", `psql -c 'select * from prod'`, "node products.js",
			"/srv/prod/bin/app", "hush run --stage production -- npm test", `sh -c 'node app.js > prod.log # npm test'`, "docker compose build",
			"npm run -s lint -- tests/", "go vet ./tests", "cargo check", "rake db:seed", "mvn install spring-boot:run",
		},
	} {
		for _, line := range lines {
			intent := Detect(Command{Args: splitShell(line)[0], Dir: dir, Has: has})
			got := strings.Join(intent.Stages, ",")
			if intent.Build {
				got += " build"
			}
			if got != want {
				t.Errorf("%s: got %q, want %q", line, got, want)
			}
		}
	}
}

func TestTheCallersVariablesCount(t *testing.T) {
	for variable, want := range map[string]string{
		"NODE_ENV=test": Test, "APP_ENV=testing": Test, "RAILS_ENV=production": Production, "APP_ENV=local": "",
		"npm_lifecycle_event=test:unit": Test, "npm_lifecycle_event=build": Production, "npm_lifecycle_event=start": "",
	} {
		getenv := func(name string) string {
			return map[bool]string{true: variable[strings.Index(variable, "=")+1:]}[strings.HasPrefix(variable, name+"=")]
		}
		intent := Detect(Command{Args: []string{"node", "x.js"}, Dir: t.TempDir(), Getenv: getenv, Has: func(string) bool { return false }})
		if got := strings.Join(intent.Stages, ","); got != want {
			t.Errorf("%s: got %q, want %q", variable, got, want)
		}
	}
}
