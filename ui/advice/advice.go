// Package advice rewords next steps, which the packages below write for the
// command line, for an agent's tools and for the window's keys. It goes by
// their text because that is all that crosses the window's socket. Its test
// reads their source, and fails when a step and its rewording drift apart.
package advice

import (
	"regexp"
	"sync"
)

type rewording struct {
	step *regexp.Regexp
	with string
}

// table compiles pairs of a pattern and its replacement, at their first use.
func table(pairs [][2]string) func() []rewording {
	return sync.OnceValue(func() (all []rewording) {
		for _, pair := range pairs {
			all = append(all, rewording{regexp.MustCompile(pair[0]), pair[1]})
		}
		return all
	})
}

func reword(text string, all []rewording) string {
	for _, r := range all {
		text = r.step.ReplaceAllString(text, r.with)
	}
	return text
}
