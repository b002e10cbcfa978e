package dotenv

import "testing"

func TestJSON(t *testing.T) {
	pair := values{"A": "fake", "B": "2"}
	for name, c := range map[string]readCase{
		"flat":     {Input: "\ufeff\r\n{\"A\":\"fake\",\r\n\"B\":2}", Want: pair},
		"empty":    {Input: "{}", Want: values{}},
		"literal":  {Input: `{"A":"${B} #\n\ud83d\udd11\ufffd","B":12345678901234567890.10,"C":false}`, Want: values{"A": "${B} #\n🔑\ufffd", "B": "12345678901234567890.10", "C": "false"}},
		"null":     {Input: `{"A":null}`, Want: values{}, Note: true},
		"repeated": {Input: `{"A":"old","B":2,"A":"fake"}`, Want: pair, Note: true},
		"sops -d":  {Input: "{\n\t\"A\": \"fake\",\n\t\"B\": 2\n}", Want: pair},
		"doppler":  {Input: `{"A":{"computed":"fake","raw":"${C}","note":""},"B":{"computed":"2"}}`, Want: pair},
		"infisical": {Input: `[{"key":"A","workspace":"w","value":"fake","type":"shared","tags":[{"name":"t"}]},
			{"key":"B","value":"2"}]`, Want: pair},
		"name and value": {Input: `[{"name":"A","value":"fake"},{"Name":"B","Value":2}]`, Want: pair},
		"aws":            {Input: `{"ARN":"arn","Name":"app","SecretString":"{\"A\":\"fake\",\"B\":2}","VersionStages":["AWSCURRENT"]}`, Want: pair},

		"doppler, restricted": {Input: `{"A":{"computed":null}}`, Want: values{}, Note: true},
		"aws, one value":      {Input: "{\"ARN\":\"arn\",\n\"SecretString\":\"fake\"}", ErrorLine: 2},
		"aws, binary":         {Input: "{\"ARN\":\"arn\",\n\"SecretBinary\":\"fake\"}", ErrorLine: 2},
		"sops, encrypted":     {Input: "{\"A\":\"ENC[fake]\",\n\"sops\":{\"mac\":\"fake\"}}", ErrorLine: 2},
		"nested":              {Input: "{\"A\":1,\n\n\"B\":{\"C\":\"fake\"}}", ErrorLine: 3},
		"list of strings":     {Input: `["fake"]`, ErrorLine: 1},
		"trailing comma":      {Input: "{\n\"A\":\"fake\",\n}", ErrorLine: 3},
		"comment first":       {Input: "// fake\n{}", ErrorLine: 1},
		"cut off":             {Input: "{\n\"A\":\"fake", ErrorLine: 2},
		"two documents":       {Input: "{}\n{\"A\":\"fake\"}", ErrorLine: 2},
		"bad name":            {Input: "{\n\"fake name\":null}", ErrorLine: 2},
		"nul":                 {Input: `{"A":"fake\u0000"}`, ErrorLine: 1},
		"half a surrogate":    {Input: `{"A":"fake\ud83d"}`, ErrorLine: 1},
	} {
		t.Run(name, c.check)
	}
}
