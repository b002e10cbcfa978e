package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAValueIsNeitherPrintedNorMarshalled(t *testing.T) {
	value := New("FAKE-hunter2")
	holder := struct{ Shown, hidden Value }{value, value}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
		if text := fmt.Sprintf(verb, holder); strings.Contains(text, "FAKE") || strings.Contains(text, "46414b45") {
			t.Errorf("%s printed %s", verb, text)
		}
	}
	if text, err := json.Marshal(holder); err == nil {
		t.Errorf("marshalled as %s", text)
	}
}

func TestALazyValueIsOpenedOnlyToBeRevealed(t *testing.T) {
	opened := 0
	value := Lazy(4, func() string { opened++; return "FAKE" })
	if value.Len() != 4 || value.Equal(New("longer")) || opened != 0 {
		t.Errorf("opened %d times", opened)
	}
	if !value.Equal(New("FAKE")) || (Value{}).Reveal() != "" {
		t.Error("wrong text")
	}
}
