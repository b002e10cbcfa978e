package lex

import "strings"

// maxRegex bounds the search for the end of what may be only a division.
const maxRegex = 400

// span reads a comment or string, if one of spans starts here.
func (l *lexer) span(spans []Span) bool {
	rest := l.src[l.at:]
	for i := range spans {
		s := &spans[i]
		switch {
		case !strings.HasPrefix(rest, s.Open):
		case s.Open == "#" && l.Arrows && strings.HasPrefix(rest, "#["): // a PHP attribute
		case (s.Open[0] == '=' || s.Open[0] == '_') && !l.first: // Ruby's =begin and __END__
		case s.Open == "//" && (strings.HasSuffix(l.src[:l.at], "http:") || strings.HasSuffix(l.src[:l.at], "https:")): // a link in markup
		case s.Comment:
			l.comment(s)
			return true
		default:
			return l.quoted(s)
		}
	}
	return false
}

func (l *lexer) comment(s *Span) {
	l.at += len(s.Open)
	if s.Close == "\n" && l.Island.Close != "" { // the island's end also ends a line's comment
		for l.at < len(l.src) && l.src[l.at] != '\n' && !strings.HasPrefix(l.src[l.at:], l.Island.Close) {
			l.at++
		}
		return
	}
	for open := 1; open > 0 && l.at < len(l.src); open-- {
		body, _, closed := strings.Cut(l.src[l.at:], s.Close)
		l.at += len(body)
		if closed && s.Close != "\n" {
			l.at += len(s.Close)
		}
		if s.Nests {
			open += strings.Count(body, s.Open)
		}
	}
}

// quoted reads a string. A one-line string that never closes is an apostrophe
// in markup, and must not hide what follows it.
func (l *lexer) quoted(s *Span) bool {
	start, index := l.at, len(l.tokens)
	l.emit(String, "")
	l.at += len(s.Open)
	closed := l.body(s, len(l.src), index)
	if token := &l.tokens[index]; token.Kind == String {
		if !closed && s.OneLine {
			l.at, l.first, l.tokens = start, token.First, l.tokens[:index]
			return false
		}
		token.Text = l.src[start+len(s.Open) : l.at]
	}
	if closed {
		l.at += len(s.Close)
	}
	return true
}

// body moves to the end of the string whose token is at index, reading the code in it.
func (l *lexer) body(s *Span, end, index int) (closed bool) {
	src := l.src
	var closer, code byte
	if s.Close != "" {
		closer = s.Close[0]
	}
	if s.Code != "" {
		code = s.Code[0]
	}
	for l.at < end {
		switch c := src[l.at]; {
		case c != closer && c != code && c != '\\' && c != '\n':
			l.at++
		case s.Close != "" && strings.HasPrefix(src[l.at:], s.Close):
			return true
		case s.Code == "{" && strings.HasPrefix(src[l.at:], "{{"):
			l.at += 2
		case s.Code != "" && l.depth < maxDepth && strings.HasPrefix(src[l.at:], s.Code):
			l.tokens[index].Kind = Template
			l.interpolation(s.Code)
		case c == '\\' && !s.Raw:
			l.at = min(l.at+2, end)
		case c == '\n' && s.OneLine:
			return false
		default:
			l.at++
		}
	}
	return false
}

func (l *lexer) interpolation(opener string) {
	l.open("(")
	l.at += len(strings.TrimSuffix(opener, "$")) // in PHP's {$ the dollar starts the code
	l.depth++
	l.code('}')
	l.depth--
	l.close(")")
}

// literal reads the literals that only their surroundings tell from operators.
func (l *lexer) literal(c byte) bool {
	switch {
	case l.Island.Close != "" && l.depth == 0 && strings.HasPrefix(l.src[l.at:], l.Island.Close):
		l.emit(Mark, ";")
		l.nextIsland()
		return true
	case c == '/':
		return l.Regexes && l.wantsValue() && l.regex()
	case c == '\'':
		return l.Chars && l.char()
	case c == '<':
		return l.Heredoc.Open != "" && l.heredoc()
	default:
		return c == l.Percent && c != 0 && l.percent()
	}
}

func (l *lexer) wantsValue() bool {
	if len(l.tokens) == 0 || l.first {
		return true
	}
	switch last := &l.tokens[len(l.tokens)-1]; last.Text {
	case "return", "case", "when", "if", "unless", "and", "or", "not", "split", "match", "gsub":
		return true
	case ")", "]", "}", "<":
		return false
	default:
		return last.Kind == Mark
	}
}

func (l *lexer) regex() bool {
	inClass := false
	for i := l.at + 1; i < min(len(l.src), l.at+maxRegex) && l.src[i] != '\n'; i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.emit(Template, "")
			l.at = i + 1
			return true
		}
	}
	return false
}

func (l *lexer) char() bool {
	end := l.at + 2
	if l.byteAt(l.at+1) == '\\' {
		end++
	}
	if l.byteAt(end) != '\'' {
		return false
	}
	l.emit(Template, "")
	l.at = end + 1
	return true
}

// percent reads %w(a b), %r{x}, ~s|x| and the like. A sigil before a quote is
// left to the string that follows.
func (l *lexer) percent() bool {
	const opens, closes = "([{<|/!", ")]}>|/!"
	letter := l.byteAt(l.at + 1)
	s := Span{Open: l.src[l.at:min(l.at+3, len(l.src))], Code: "#{"}
	if l.Percent == '%' && strings.IndexByte("([{", letter) >= 0 && l.wantsValue() {
		s.Open = s.Open[:2]
	} else if strings.IndexByte("qQwWiIrRsSxc", letter) < 0 {
		return false
	}
	kind := strings.IndexByte(opens, s.Open[len(s.Open)-1])
	if kind < 0 {
		return false
	}
	s.Close = closes[kind : kind+1]
	if letter == 'q' || letter == 'S' {
		s.Code = ""
	}
	return l.quoted(&s)
}

type heredoc struct {
	label string
	raw   bool
}

func (l *lexer) heredoc() bool {
	rest, ok := strings.CutPrefix(l.src[l.at:], l.Heredoc.Open)
	if !ok {
		return false
	}
	label := strings.TrimLeft(rest[:min(len(rest), 80)], `~-'"`)
	size := 0
	for size < len(label) && IsWordByte(label[size]) {
		size++
	}
	if size == 0 || label[0] < 'A' || label[0] > 'Z' {
		return false
	}
	opening := rest[:min(len(rest), 80)-len(label)]
	l.heredocs = append(l.heredocs, heredoc{label[:size], strings.Contains(opening, "'")})
	l.emit(Template, "")
	l.at += len(l.Heredoc.Open) + len(opening) + size
	if strings.ContainsAny(opening, `'"`) {
		l.at = min(l.at+1, len(l.src))
	}
	return true
}

// heredocBodies reads the bodies of the heredocs that the last line opened.
func (l *lexer) heredocBodies() {
	pending := l.heredocs
	l.heredocs = nil
	for _, doc := range pending {
		end := l.at
		for line := range strings.Lines(l.src[l.at:]) {
			if rest, ok := strings.CutPrefix(strings.TrimSpace(line), doc.label); ok && (rest == "" || strings.IndexByte(";,)]", rest[0]) >= 0) {
				break
			}
			end += len(line)
		}
		if !doc.raw {
			l.emit(Template, "")
			l.body(&Span{Code: l.Heredoc.Code}, end, len(l.tokens)-1)
		}
		l.at = max(l.at, end)
	}
}
