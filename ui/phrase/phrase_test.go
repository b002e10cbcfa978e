package phrase

import (
	"testing"
	"time"
)

func TestPhrases(t *testing.T) {
	t.Setenv("HOME", "/home/you")
	now := time.Now()
	for want, got := range map[string]string{
		"0 sets":           Count(0, "set"),
		"1 set":            Count(1, "set"),
		"~":                Tilde("/home/you"),
		"~/shop":           Tilde("/home/you/shop"),
		"/home/yours/shop": Tilde("/home/yours/shop"),
		"just now":         Ago(now.Add(time.Hour)),
		"1 hour ago":       Ago(now.Add(-90 * time.Minute)),
		"3d":               Age(now.Add(-73 * time.Hour)),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
