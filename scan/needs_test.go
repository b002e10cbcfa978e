package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hush/vault/gittest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return root
}

func needs(t testing.TB, root string, have ...string) Report {
	t.Helper()
	report, err := Needs(t.Context(), root, Options{Have: have})
	must(t, err)
	return report
}

func names(r Report) (names []string) {
	for _, v := range r.Variables {
		names = append(names, v.Name)
	}
	return names
}

func TestJSON(t *testing.T) {
	for want, report := range map[string]Report{
		`{"files":0,"variables":[],"unused":[],"unread":[]}`: needs(t, t.TempDir()),
		`{"files":1,"variables":[{"name":"API_KEY","missing":true,"required":true,"credential":true,` +
			`"places":[{"file":"src/a.py","line":2},{"file":"src/a.py","line":1}]}],"unused":["OLD"],"unread":[]}`: needs(t,
			tree(t, map[string]string{"src/a.py": "use(os.getenv('API_KEY'))\nos.environ['API_KEY'], os.environ['API_KEY']"}), "OLD"),
	} {
		if got, _ := json.Marshal(report); string(got) != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestOrderAndWhatIsMissing(t *testing.T) {
	report := needs(t, tree(t, map[string]string{
		"a.js":                     `const e = process.env; [assert(e.PATH), assert(e.STORED), e.A_FLAG, e.B_TOKEN, assert(e.C_HOST), assert(e.D_SECRET), e.CI_DEPLOY_TOKEN, e.CI_COMMIT_SHA]`,
		".github/workflows/ci.yml": "env:\n  A: ${{ secrets.GITHUB_TOKEN }}\n  B: ${{ secrets.A_CI_KEY }}\n",
	}), "STORED")
	want := []string{"D_SECRET", "C_HOST", "B_TOKEN", "CI_DEPLOY_TOKEN", "A_FLAG", "A_CI_KEY", "STORED", "PATH", "CI_COMMIT_SHA", "GITHUB_TOKEN"}
	if got := names(report); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for i, v := range report.Variables {
		if v.Missing != (i < 6) {
			t.Errorf("%s: missing is %v", v.Name, v.Missing)
		}
	}
	if report.MissingRequired() != 2 {
		t.Errorf("%d required variables are missing", report.MissingRequired())
	}
}

func TestProjectBoundaries(t *testing.T) {
	gittest.Need(t)
	const no = "process.env.NO"
	root := tree(t, map[string]string{
		".git/HEAD": "", ".gitignore": "ignored/\n", "root.js": "process.env.ROOT",
		"apps/web/package.json": "{}", "apps/web/.gitignore": "made.js", "apps/web/made.js": no, "apps/web/src/a.js": "process.env.WEB",
		"apps/api/go.mod": "", "apps/api/a.go": `os.Getenv("API"); os.Getenv("ROOT")`, "apps/api/vendor/a.js": no,
		"ignored/a.js": no, "node_modules/a/a.js": no, "python/pyvenv.cfg": "", "python/a.js": no,
		"trees/w/.git": "gitdir: ../../.git/worktrees/w", "trees/w/a.js": no, "clone/.git/HEAD": "", "clone/a.js": no,
		"binary.js": "\x00" + no, "bundle.js": strings.Repeat(no+";", 1000),
	})
	must(t, os.Symlink(tree(t, map[string]string{"a.js": no}), filepath.Join(root, "outside")))
	must(t, os.Symlink(".", filepath.Join(root, "loop")))
	report := needs(t, root)
	if got := fmt.Sprint(report.Packages, report.Nested); got != "[{. [ROOT]} {apps/api [API ROOT]} {apps/web [WEB]}] [clone trees/w]" {
		t.Error(got)
	}
	if got := names(needs(t, filepath.Join(root, "trees/w"))); !slices.Equal(got, []string{"NO"}) {
		t.Errorf("a worktree on its own gives %v", got)
	}
}

func TestFolderOfRepositories(t *testing.T) {
	report := needs(t, tree(t, map[string]string{"a/.git/HEAD": "", "a/a.js": "process.env.AA", "b/.git/HEAD": "", "b/b.js": "process.env.BB"}))
	if got := fmt.Sprint(report.Packages); got != "[{a [AA]} {b [BB]}]" {
		t.Error(got)
	}
}

func TestWrapperInAnotherFile(t *testing.T) {
	report := needs(t, tree(t, map[string]string{
		"lib/settings.py": "def need(name):\n    return os.environ[name]\n", "app/deep/main.py": "\nkey = need('API_KEY')\n",
	}))
	if len(report.Variables) != 1 || report.MissingRequired() != 1 || report.Variables[0].Places[0].String() != "app/deep/main.py:2" || report.Files != 2 {
		t.Errorf("%+v", report)
	}
}

func TestHugeFileIsListedAsUnread(t *testing.T) {
	root := tree(t, map[string]string{"huge.js": "", "a.js": "process.env.AA"})
	must(t, os.Truncate(filepath.Join(root, "huge.js"), 1<<30))
	if report := needs(t, root); fmt.Sprint(report.Unread, names(report)) != "[{huge.js larger than 4 MiB}] [AA]" {
		t.Errorf("%+v", report)
	}
}

func TestPartialAndCancelled(t *testing.T) {
	root := tree(t, map[string]string{"a.js": "process.env.AA", "b/b.js": "process.env.BB"})
	report, err := Needs(t.Context(), root, Options{MaxEntries: 1, Have: []string{"BB"}})
	if err != nil || report.Partial == "" || !slices.Equal(names(report), []string{"AA"}) || len(report.Unused) > 0 {
		t.Errorf("%+v, %v", report, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Needs(ctx, root, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := Needs(t.Context(), filepath.Join(root, "absent"), Options{}); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("got %v", err)
	}
}

func TestConfine(t *testing.T) {
	outer, err := filepath.EvalSymlinks(tree(t, map[string]string{"app/src/a": "", "app-two/a": ""}))
	must(t, err)
	project := filepath.Join(outer, "app")
	must(t, os.Symlink("../app-two", filepath.Join(project, "out")))
	must(t, os.Symlink("src", filepath.Join(project, "in")))
	for path, want := range map[string]string{
		"": project, "src": project + "/src", "in": project + "/src", project + "/src": project + "/src",
		"..": "", "../app-two": "", "out": "", "out/a": "", outer + "/app-two": "", "/": "", "absent": "",
	} {
		if got, err := Confine(project, path); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", path, got, err)
		}
	}
}

func BenchmarkNeeds(b *testing.B) {
	filler := strings.Repeat("export function total(items) {\n  return items.map((item) => item.value).join(', ');\n}\n", 25)
	files := map[string]string{}
	for i := range 10_000 {
		read := ""
		if i%10 == 0 {
			read = fmt.Sprintf("const key = process.env.KEY_%d;\n", i%300)
		}
		files[fmt.Sprintf("p%d/m%d/f%d.js", i%20, i%500, i)] = filler + read + filler
	}
	root := tree(b, files)
	for b.Loop() {
		needs(b, root)
	}
}

func TestNeed(t *testing.T) {
	report := needs(t, tree(t, map[string]string{
		"a.js": `connect(process.env.BARE_ARGUMENT)
const { BARE_KEY, SPARE_KEY = 1 } = process.env
const kept = process.env.BARE_LOCAL, tested = process.env.SPARE_LOCAL
if (tested) use(kept)
const port = Number(process.env.SPARE_NUMBER) || 1, on = process.env.SPARE_COMPARED === "1"
use(process.env.SPARE_ONCE); use(process.env.SPARE_ONCE ?? 1)
function plain(name) { return process.env[name] }
function soft(name) { return process.env[name] ?? "" }
plain("BARE_WRAPPED"); soft("SPARE_WRAPPED"); use(Deno.env.has("SPARE_HAS"))`,
		"a.py":                 "use(os.getenv('BARE_GET'), os.getenv('SPARE_GET', 1), 'SPARE_IN' in os.environ)",
		"compose.yml":          "services:\n  a:\n    image: ${BARE_IMAGE}:${SPARE_TAG:-1}\n",
		"playwright.config.js": "use(process.env.BARE_ARGUMENT ?? 1)",
	}))
	for _, v := range report.Variables {
		if kind, _, _ := strings.Cut(v.Name, "_"); v.Need() != map[string]string{"BARE": "no default", "SPARE": "optional"}[kind] {
			t.Errorf("%s: %s", v.Name, v.Need())
		}
	}
	if len(report.Variables) != 16 {
		t.Errorf("got %v", names(report))
	}
}

func TestOnlyTheApplicationRequires(t *testing.T) {
	demand := func(name string) string { return "if (!process.env." + name + ") throw new Error()\n" }
	files := map[string]string{
		"package.json": "{}", "src/app.js": demand("APP"), "src/app.test.js": demand("TESTS"), "scripts/sync.js": demand("SCRIPTS"),
		"bot/package.json": "{}", "bot/index.js": demand("BOT"), "compose.s3.yml": "services:\n  a:\n    image: ${VARIANT:?}\n",
		".github/workflows/a.yml": "jobs:\n  a:\n    run: echo ${PIPELINE:?}\n", "Dockerfile": "ARG BUILD\n",
	}
	check := func(root, want string) {
		t.Helper()
		if got := names(Report{Variables: needs(t, root).Missing().Required}); fmt.Sprint(got) != want {
			t.Errorf("required are %v, want %s", got, want)
		}
	}
	root := tree(t, files)
	check(root, "[APP]")
	check(root+"/bot", "[BOT]")
	check(root+"/scripts", "[SCRIPTS]")
	check(tree(t, map[string]string{"src/main/java/com/example/demo/A.java": `@Value("${SPRING}") String a;`, "script.js": demand("ALONE")}), "[ALONE SPRING]")
	delete(files, "src/app.js")
	check(tree(t, files), "[BOT]")
}

func TestStoredNamesThatCodeReadsIndirectly(t *testing.T) {
	report := needs(t, tree(t, map[string]string{
		"a.py":         "import os\nfeeds = {k: v for k, v in os.environ.items() if k.startswith('FEED_')}\nlabel = 'x'\n",
		"a.js":         "const key = process.env[`TENANT_${id}`]",
		"a.go":         "package a\n\nconst prefix = \"PLUGIN_\"\n\nfunc f() {\n\tfor _, e := range os.Environ() {\n\t\tuse(strings.HasPrefix(e, prefix))\n\t}\n}\n",
		"a.rb":         "ENV.select { |name, _| name.start_with?('HOOK_') }",
		"b.py":         "name.startswith('OLD_')",
		"A.cs":         `var a = Configuration["Smtp:Password"];`,
		".env.example": "SDK_KEY=\nexport OTHER_KEY = x\n", "env.schema.ts": "SIDE_KEY=1\n", "examples/.env.example": "SIDE_KEY=\n",
	}), "FEED_ONE", "TENANT_A", "PLUGIN_B", "HOOK_C", "OLD_TOKEN", "SMTP__PASSWORD", "SDK_KEY")
	if missing := report.Missing(); fmt.Sprint(report.Unused, names(Report{Variables: missing.Example}), missing.Credentials, missing.Others) != "[OLD_TOKEN] [OTHER_KEY] [] []" {
		t.Errorf("%+v", report)
	}
}
