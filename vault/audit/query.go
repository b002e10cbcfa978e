package audit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Text is what a search looks through.
func (e Event) Text() string {
	return strings.Join(append([]string{e.Who, e.Action, e.What, e.Project, e.Set, e.Verdict, e.Detail, e.Request}, e.Names...), " ")
}

// query is the words that an event must hold, in lower case: as typed, and as a line spells them.
type query struct {
	words   []string
	spelled [][]byte
}

func newQuery(text string) query {
	q := query{words: strings.Fields(strings.ToLower(text))}
	for _, word := range q.words {
		quoted, _ := json.Marshal(word)
		q.spelled = append(q.spelled, quoted[1:len(quoted)-1])
	}
	return q
}

// mayMatch rules most lines out without parsing them.
func (q query) mayMatch(line []byte) bool {
	if len(q.words) == 0 {
		return true
	}
	line = bytes.ToLower(line)
	return !slices.ContainsFunc(q.spelled, func(word []byte) bool { return !bytes.Contains(line, word) })
}

func (q query) matches(event Event) bool {
	if len(q.words) == 0 {
		return true
	}
	text := strings.ToLower(event.Text())
	return !slices.ContainsFunc(q.words, func(word string) bool { return !strings.Contains(text, word) })
}
