package file

import (
	"slices"
	"testing"

	"hush/runner/deliver/delivertest"
)

func TestOnlyADocumentUnderAPathsNameBecomesAFile(t *testing.T) {
	files := New(nil, delivertest.Values(map[string]string{
		"GOOGLE_APPLICATION_CREDENTIALS": `{"private_key": "FAKE"}`, "KUBECONFIG": "kind: Config\nusers: []\n",
		"EXPORT_FILE": "{date}.csv", "KEY_PATH": "keys/fake.pem", "SETTINGS": `{"a": 1}`,
	}))
	slices.Sort(files.all)
	if !slices.Equal(files.all, []string{"GOOGLE_APPLICATION_CREDENTIALS", "KUBECONFIG"}) {
		t.Errorf("the files are %q", files.all)
	}
}
