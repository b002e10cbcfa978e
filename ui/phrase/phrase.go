// Package phrase words counts, paths and times alike in every front end.
package phrase

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Count returns "1 secret" or "3 secrets".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// If returns text if the condition holds, and otherwise nothing.
func If(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Tilde writes a path in the person's home folder as "~/…".
func Tilde(path string) string {
	home, err := os.UserHomeDir()
	if rest, inside := strings.CutPrefix(path+"/", home+"/"); err == nil && inside {
		return filepath.Join("~", rest)
	}
	return path
}

// Moment returns a date and a time of day, in local time.
func Moment(at time.Time) string { return at.Local().Format("2006-01-02 15:04") }

// Age returns the time since then for a narrow column: "12s", "3d".
func Age(then time.Time) string {
	n, unit := since(then)
	return fmt.Sprintf("%d%c", n, unit[0])
}

// Ago returns the time since then in words: "just now", "3 days ago".
func Ago(then time.Time) string {
	n, unit := since(then)
	if unit == "second" {
		return "just now"
	}
	return Count(n, unit) + " ago"
}

func since(then time.Time) (n int, unit string) {
	const day = 24 * time.Hour
	switch past := max(time.Since(then), 0); {
	case past < time.Minute:
		return int(past / time.Second), "second"
	case past < time.Hour:
		return int(past / time.Minute), "minute"
	case past < day:
		return int(past / time.Hour), "hour"
	case past < 365*day:
		return int(past / day), "day"
	default:
		return int(past / (365 * day)), "year"
	}
}

// Sentence makes a lower-case notice a sentence.
func Sentence(notice string) string {
	if notice == "" || strings.HasPrefix(notice, "hush") {
		return notice + "."
	}
	return strings.ToUpper(notice[:1]) + notice[1:] + "."
}
