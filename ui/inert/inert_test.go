package inert

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		`it's "é" 日本 \n �`:             `it's "é" 日本 \n �`,
		"a\x1b[2J\r\n\t\x00\x7f":       `a\x1b[2J\r\n\t\x00\x7f`,
		"\xff\x9b\u009b":               `\xff\x9b\u009b`,
		"\u202e\u2066\u200b\u2028":     `\u202e\u2066\u200b\u2028`,
		"\u00a0\u3164\u034f\ufe01":     `\u00a0\u3164\u034f\ufe01`,
		"\U000e0041\U000e0100\ufeff.x": `\U000e0041\U000e0100\ufeff.x`,
	} {
		if got := Line(text); got != want || Line(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := Lines("a\r\n\x07b"); got != "a\\r\n\\ab" {
		t.Errorf("got %q", got)
	}
}
