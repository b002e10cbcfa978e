package dotenv

import (
	"maps"
	"os/exec"
	"strings"
	"testing"
)

func TestWhatExportersWrite(t *testing.T) {
	pair := values{"A": "fake", "B": "2"}
	keys := values{"AWS_ACCESS_KEY_ID": "FAKEID", "AWS_SECRET_ACCESS_KEY": "fake/key+"}
	for name, c := range map[string]readCase{
		"vercel": {
			Input: "# Created by Vercel CLI\n" + `A="fa"ke\\${B} #"` + "\n" + `B="{\n "k": "x\ny"\n}"` + "\n" + `C="1\n2"` + "\nD=mine # added",
			Want:  values{"A": `fa"ke\\${B} #`, "B": "{\n \"k\": \"x\\ny\"\n}", "C": "1\n2", "D": "mine"},
		},
		"vercel, json": {Input: `{"envs":[{"key":"A","value":"fake","type":"plain"},{"key":"B","value":"eyJ","type":"encrypted"},{"key":"C","type":"sensitive"}]}`,
			Want: values{"A": "fake"}, Note: true},
		"heroku --shell":       {Input: "A=\"it's\\! \\`fake\\`\\n\"", Want: values{"A": "it's! `fake`\n"}, Note: true},
		"heroku, table":        {Input: "=== shop Config Vars\nA: fake", ErrorLine: 1},
		"sops, dotenv":         {Input: "A=ENC[fake]\nsops_mac=ENC[fake]", ErrorLine: 2},
		"sops, yaml":           {Input: "A: 'it''s'\nB: |\n  fake\n  two\nC: 0123", Want: values{"A": "it's", "B": "fake\ntwo\n", "C": "0123"}},
		"sops, encrypted yaml": {Input: "A: ENC[fake]\nsops:\n  mac: fake", ErrorLine: 3},
		"ssm":                  {Input: `{"Parameters":[{"Name":"/shop/A","Type":"SecureString","Value":"fake"},{"Name":"B","Value":"2"}],"InvalidParameters":[]}`, Want: pair},
		"ssm, one":             {Input: `{"Parameter":{"Name":"/shop/A","Value":"fake"}}`, Want: values{"A": "fake"}},
		"ssm, encrypted":       {Input: "{\"Parameters\":[\n{\"Name\":\"A\",\"Type\":\"SecureString\",\"Value\":\"AQICAHfake\"}]}", ErrorLine: 2},
		"ssm, two paths":       {Input: "{\"Parameters\":[{\"Name\":\"/dev/A\",\"Value\":\"1\"},\n{\"Name\":\"/prod/A\",\"Value\":\"fake\"}]}", ErrorLine: 2},
		"aws, batch":           {Input: `{"SecretValues":[{"ARN":"a","SecretString":"{\"A\":\"fake\"}"},{"ARN":"b","SecretString":"{\"B\":2}"}],"Errors":[]}`, Want: pair},
		"aws, a JSON string":   {Input: `"{\"A\":\"fake\",\"B\":2}"` + "\n", Want: pair},
		"lone CR, exported":    {Input: "export A=fake\rexport B=2\r", Want: pair},
		"lone CR, a command":   {Input: "export T=$(fake)\rA=fake\rB=2\r", Want: pair, Note: true},
		"a continued line":     {Input: "export A=fake \\\n  B=2", ErrorLine: 1},
		"aws, sts":             {Input: `{"Credentials":{"AccessKeyId":"FAKEID","SecretAccessKey":"fake/key+","Expiration":"x"}}`, Want: keys},
		"aws, profile":         {Input: "; mine\n[default]\naws_access_key_id = \"FAKEID\"\naws_secret_access_key=fake/key+\n", Want: keys},
		"aws, profiles":        {Input: "[default]\naws_secret_access_key = fake\n[prod]\n", ErrorLine: 3},
		"vault":                {Input: `{"lease_id":"","data":{"data":{"A":"fake","B":"2"},"metadata":{}}}`, Want: pair},
		"kubernetes":           {Input: "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: x\ndata:\n  A: ZmFrZQ==\nstringData:\n  B: 2\n---\n", Want: pair},
		"kubernetes, list": {Input: `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Secret","data":{"A":"ZmFrZQ=="}},
			{"apiVersion":"v1","kind":"ConfigMap","data":{"B":"2"}}]}`, Want: pair},
		"kubernetes, not base64": {Input: "apiVersion: v1\nkind: Secret\ndata:\n  A: fake!", ErrorLine: 4},
		"broken yaml":            {Input: "data:\n  A: 1\n  B: *fake", ErrorLine: 1},
		"kubeconfig":             {Input: "apiVersion: v1\nkind: Config\nusers:\n- name: fake", ErrorLine: 1},
		"service account":        {Input: `{"type":"service_account","private_key":"fake","client_email":"fake"}`, ErrorLine: 1},
		"pem":                    {Input: "-----BEGIN FAKE-----\nZmFrZQ==\n-----END FAKE-----", ErrorLine: 1},
		"envrc": {Input: "use nix\ndotenv\nset -a\nexport T=$(fake auth token)\nexport PATH=\"$PATH:bin\"\nexport A=fake\nexport B=2",
			Want: pair, Note: true},
		"script": {Input: "A=1\nif [ -n \"$CI\" ]; then\n A=fake\nfi", ErrorLine: 2},
		"fish":   {Input: "set -gx A fake", ErrorLine: 1},
	} {
		t.Run(name, c.check)
	}
}

func TestShellLinesAreReadAsBashReadsThem(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("no bash")
	}
	for _, line := range []string{
		`export A=Xk9\&pQ2\+w\ x B=2`, `A=$'x\ny\t\x41\101\e\'é\303\251' B=`, `export A='it'"'"'s' B="x\"\$\\"`, `A=x; export A; B=y; export B;`,
		`export A=$'1';export B='2;3';`, "declare -x A=\"x\\`y\\$\"\ndeclare -x B=\"1\n2\"",
	} {
		out, err := exec.Command("bash", "-c", line+"\n"+`printf '%s\0%s' "$A" "$B"`).Output()
		if err != nil {
			t.Fatal(err)
		}
		a, b, _ := strings.Cut(string(out), "\x00")
		file, err := Read(strings.NewReader(line))
		if got := valuesOf(file.Entries); err != nil || !maps.Equal(got, values{"A": a, "B": b}) {
			t.Errorf("%s: got %q, %v; bash has %q and %q", line, got, err, a, b)
		}
	}
}

func TestReferencesSeeTheScope(t *testing.T) {
	file, err := Scope{Above: values{"A": "above"}, Below: values{"A": "below", "B": "below"}}.Read(strings.NewReader("A=own\nC=${A}/${B}"))
	if got := valuesOf(file.Entries); err != nil || !maps.Equal(got, values{"A": "own", "C": "above/below"}) {
		t.Fatalf("got %q, %v", got, err)
	}
}
