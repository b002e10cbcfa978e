package stage

import (
	"path/filepath"
	"slices"
	"strings"
)

// kind is what a program does with its arguments.
type kind int

const (
	other      kind = iota
	wrapper         // runs a later argument: env, timeout, npx, python -m
	launcher        // does so after "run" or "exec": uv, bundle, docker
	shell           // runs the line after -c
	concurrent      // runs each argument as a line
	packages        // runs the scripts of package.json, or else a program
	workspace       // runs the scripts of several packages
	tasks           // takes "test" as a task or subcommand
	bundler         // the same, and "build" makes a JavaScript build
	testRunner
	text // its arguments are text or files, and never a stage
	hush
)

func kindOf(program string) kind {
	switch programName(program) {
	case "env", "cross-env", "sudo", "doas", "time", "timeout", "nice", "ionice", "nohup", "setsid", "stdbuf", "flock", "xargs", "xvfb-run",
		"exec", "command", "caffeinate", "unbuffer", "watchexec", "nodemon", "dotenv", "npx", "pnpx", "bunx", "uvx", "corepack", "c8", "nyc",
		"node", "nodejs", "tsx", "python", "ruby", "php", "coverage", "spring", "sail", "if", "then", "else", "do", "while", "until", "!", "{":
		return wrapper
	case "uv", "poetry", "pipenv", "pdm", "pipx", "rye", "pixi", "conda", "bundle", "direnv", "asdf", "volta", "docker", "docker-compose", "podman":
		return launcher
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish":
		return shell
	case "concurrently", "cross-env-shell":
		return concurrent
	case "npm", "pnpm", "yarn", "bun", "deno":
		return packages
	case "turbo", "nx", "lerna", "npm-run-all", "run-s", "run-p":
		return workspace
	case "make", "gmake", "just", "task", "mise", "rake", "rails", "go", "cargo", "dotnet", "mix", "gradle", "gradlew", "mvn", "mvnw", "sbt", "lein",
		"bazel", "swift", "flutter", "dart", "zig", "stack", "cabal", "composer", "hatch", "artisan", "manage.py", "setup.py", "django-admin", "playwright", "ace":
		return tasks
	case "next", "vite", "nuxt", "nuxi", "astro", "remix", "react-router", "react-scripts", "craco", "vue-cli-service", "ng", "gatsby",
		"parcel", "rsbuild", "rspack", "webpack", "vinxi", "docusaurus", "vitepress", "ember", "quasar", "svelte-kit":
		return bundler
	case "pytest", "py.test", "unittest", "nose", "tox", "nox", "behave", "vitest", "jest", "mocha", "ava", "tap", "jasmine", "karma", "cypress",
		"cucumber", "cucumber-js", "rspec", "phpunit", "pest", "paratest", "behat", "codecept", "gotestsum", "ginkgo", "ctest", "bats":
		return testRunner
	case "echo", "printf", "printenv", "cat", "ls", "cd", "grep", "rg", "sed", "awk", "head", "tail", "find", "mkdir", "rm", "cp", "mv", "touch",
		"test", "[", "[[", "git", "jq", "tee", "diff", "wc":
		return text
	case "hush":
		return hush
	}
	return other
}

// programName drops a folder, a version and a script's ending: python3.12, vitest@3, bin/jest.js.
func programName(program string) string {
	name, _, _ := strings.Cut(filepath.Base(program), "@")
	if slices.Contains([]string{".js", ".mjs", ".cjs", ".phar"}, filepath.Ext(name)) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	if bare := strings.TrimRight(name, "0123456789.-"); slices.Contains([]string{"python", "php", "ruby", "pytest", "nose"}, bare) {
		return bare
	}
	return name
}

func takesSeveralTasks(program string) bool {
	return slices.Contains([]string{"make", "gmake", "just", "task", "mise", "rake", "gradle", "gradlew", "mvn", "mvnw", "sbt", "composer", "hatch"}, program)
}

// runsTests reports whether a program's task or subcommand does.
func runsTests(program, name string) bool {
	switch name {
	case "t":
		return true
	case "tst", "it", "cit":
		return program == "npm" || program == "pnpm"
	}
	return namesTests(name)
}

// endsInTests reports whether the last of a program's tasks, or its default one, includes the tests.
func endsInTests(program string, tasks []string) bool {
	if len(tasks) == 0 {
		return program == "rake"
	}
	switch last := tasks[len(tasks)-1]; program {
	case "mvn", "mvnw":
		return last == "package" || last == "verify" || last == "install"
	case "gradle", "gradlew":
		return last == "check" || last == "build"
	case "make", "gmake":
		return last == "check"
	}
	return false
}

// builds reports whether a bundler's subcommand runs in production mode.
func builds(program, subcommand string) bool {
	return subcommand == "build" || subcommand == "generate" && strings.HasPrefix(program, "nux") || subcommand == "start" && program == "next"
}

// segments returns the words of migrate:prod, deploy-prod.sh or --mode=prod, in lower case.
func segments(word string) []string {
	return strings.FieldsFunc(strings.ToLower(word), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

// namesTests reports whether a task or a script is called test:e2e, run-tests.sh or the like.
func namesTests(name string) bool {
	return slices.ContainsFunc(segments(name), func(part string) bool {
		return slices.Contains([]string{"test", "tests", "spec", "e2e", "nextest", "pretest", "posttest"}, part)
	})
}
