package reads

import "strings"

func (s *shell) next(prefix string) bool { return strings.HasPrefix(s.src[s.at:s.end], prefix) }

func (s *shell) lineEnd(from int) int {
	if i := strings.IndexByte(s.src[from:s.end], '\n'); i >= 0 {
		return from + i
	}
	return s.end
}

// skipPast moves past the next closer, or to the end.
func (s *shell) skipPast(closer string) {
	_, rest, _ := strings.Cut(s.src[s.at:s.end], closer)
	s.at = s.end - len(rest)
}

func (s *shell) skip(n int) { s.at = min(s.at+n, s.end) }

// word reads one word with its quotes, and collects the variables in it.
func (s *shell) word(closer byte) string {
	start := s.at
	for s.at < s.end {
		c := s.src[s.at]
		if s.at > start && (c == closer || strings.IndexByte(" \t\r\n;&|()", c) >= 0 || s.next("<<") && s.src[s.at-1] != '<' && !s.next("<<<")) {
			break
		}
		switch {
		case s.next("<<<"):
			s.skip(3)
		case s.next("\\\r\n"):
			s.skip(3)
		case c == '\'':
			s.at++
			s.skipPast("'")
		case c == '"':
			s.at++
			s.expanded('"')
		case s.next("$'"):
			for s.skip(2); s.at < s.end && s.src[s.at] != '\''; s.skip(1) {
				if s.src[s.at] == '\\' {
					s.skip(1)
				}
			}
			s.skip(1)
		default:
			s.expansion()
		}
	}
	return s.src[start:s.at]
}

// expanded reads text in which variables are expanded, past closer.
func (s *shell) expanded(closer byte) {
	for s.at < s.end && s.src[s.at] != closer {
		if closer == '}' && s.src[s.at] == '"' && s.depth < maxShellDepth {
			s.at++
			s.expanded('"')
		} else {
			s.expansion()
		}
	}
	s.skip(1)
}

// expansion reads one expansion, or one plain character.
func (s *shell) expansion() {
	start := s.at
	switch c := s.src[s.at]; {
	case c == '\\':
		s.skip(2)
	case c != '$' && c != '`' || s.depth >= maxShellDepth:
		s.at++
	case c == '`':
		s.at++
		s.commands('`')
	case s.next("${{"): // a CI service's own expression
		s.skipPast("}}")
	case s.next("$(("):
		s.at++
		s.arithmetic()
	case s.next("$("):
		s.at += 2
		s.commands(')')
	case s.next("${"):
		if s.at += 2; s.next("#") {
			s.at++
		}
		name := leadingName(s.src[s.at:s.end])
		s.at += len(name)
		own := len(s.refs)
		s.refs = append(s.refs, shellRef{name, s.src[s.at:min(s.at+2, s.end)], start})
		s.depth++
		s.expanded('}')
		s.depth--
		for i := own + 1; i < len(s.refs); i++ { // a default's own variables are optional too
			if !strings.Contains(s.refs[i].rest, "?") {
				s.refs[i].rest = "-"
			}
		}
	case s.next("$$"):
		s.at += 2
	default:
		name := leadingName(s.src[s.at+1 : s.end])
		s.at += 1 + len(name)
		s.refs = append(s.refs, shellRef{name: name, offset: start})
	}
}

// arithmetic reads (( ... )), where << is no heredoc and an assignment needs no dollar.
func (s *shell) arithmetic() {
	s.at += 2
	s.define(assignedName(strings.ReplaceAll(s.src[s.at:min(s.at+80, s.end)], " ", "")))
	s.depth++
	for open := 2; s.at < s.end && open > 0; s.expansion() {
		switch s.src[s.at] {
		case '(':
			open++
		case ')':
			open--
		}
	}
	s.depth--
}

func (s *shell) heredoc() {
	s.at += 2
	for s.next("-") || s.next(" ") {
		s.at++
	}
	start := s.at
	for s.at < s.end && strings.IndexByte(" \t\r\n;&|()<>", s.src[s.at]) < 0 {
		s.at++
	}
	word := s.src[start:s.at]
	if label := strings.Trim(word, `'"\`); label != "" {
		s.heredocs = append(s.heredocs, shellHeredoc{label, label != word})
	}
}

func (s *shell) heredocBodies() {
	pending := s.heredocs
	s.heredocs = nil
	for _, doc := range pending {
		bodyEnd := s.at
		for line := range strings.Lines(s.src[s.at:s.end]) {
			if strings.TrimSpace(line) == doc.label {
				break
			}
			bodyEnd += len(line)
		}
		end := s.end
		for s.end = bodyEnd; !doc.quoted && s.at < s.end; {
			s.expansion()
		}
		s.command(nil)
		s.at, s.end = bodyEnd, end
	}
}
