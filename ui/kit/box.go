package kit

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
)

// Box is a border with words in it. Badge, Footnote and Position are styled.
type Box struct {
	Title    string // top left
	Badge    string // top right
	Footnote string // bottom left
	Position string // bottom right
	Tone     Tone
	Heavy    bool
}

// Draw returns height lines of width cells, with the styled body one cell in
// from each side. A box one line high is only its title.
func (b Box) Draw(body []string, width, height int) []string {
	edge, titleTone := lipgloss.RoundedBorder(), b.Tone
	if b.Heavy {
		edge = lipgloss.ThickBorder()
	}
	if b.Tone == Dim {
		titleTone = Plain
	}
	title := titleTone.Of(b.Title)
	if height <= 1 {
		return []string{b.rule("╶", edge.Top, "╴", title, b.Badge, width)}
	}
	side := b.Tone.Of(edge.Left)
	lines := append(make([]string, 0, height), b.rule(edge.TopLeft, edge.Top, edge.TopRight, title, b.Badge, width))
	for i := range height - 2 {
		line := ""
		if i < len(body) {
			line = body[i]
		}
		lines = append(lines, side+" "+Fit(line, width-4)+" "+side)
	}
	return append(lines, b.rule(edge.BottomLeft, edge.Bottom, edge.BottomRight, b.Footnote, b.Position, width))
}

// Divider returns a line across a box that is not heavy, with a styled title in it.
func (b Box) Divider(title string, width int) string {
	return b.rule("├", "─", "┤", title, "", width)
}

func (b Box) rule(start, fill, end, left, right string, width int) string {
	room := width - 4
	right = Cut(right, room-5-min(Width(left), room/2))
	if right != "" {
		right = " " + right + " "
	}
	left = Cut(left, room-3-Width(right))
	if left != "" {
		left = " " + left + " "
	}
	between := strings.Repeat(fill, max(room-Width(left)-Width(right), 0))
	return b.Tone.Of(start+fill) + left + b.Tone.Of(between) + right + b.Tone.Of(fill+end)
}

// Scroll is a position in text that is taller than its box.
type Scroll struct{ top, height, total int }

// Move applies a movement key, and reports whether it was one.
func (s *Scroll) Move(key string) bool {
	by, ok := movement(key, s.height, s.total)
	s.top = max(min(s.top+by, s.total-s.height), 0)
	return ok
}

// Show returns the lines that fit in height.
func (s *Scroll) Show(lines []string, height int) []string {
	s.height, s.total = max(height, 0), len(lines)
	s.top = max(min(s.top, s.total-s.height), 0)
	return lines[s.top:min(s.top+s.height, s.total)]
}

// Top returns the first line that was shown.
func (s *Scroll) Top() int { return s.top }

// Reach scrolls just far enough to show the lines from first to last.
func (s *Scroll) Reach(first, last, height int) {
	s.top = min(max(s.top, last-height+1), first)
}

// Position says, styled, how much is out of sight.
func (s *Scroll) Position() string {
	if below := s.total - s.top - s.height; below > 0 {
		return Waiting.Of(fmt.Sprintf("↓ %d more", below))
	} else if s.top > 0 {
		return Dim.Of(fmt.Sprintf("↑ %d more", s.top))
	}
	return ""
}

func movement(key string, page, total int) (by int, ok bool) {
	switch key {
	case "down", "j":
		return 1, true
	case "up", "k":
		return -1, true
	case "pgdown", "ctrl+d":
		return max(page-1, 1), true
	case "pgup", "ctrl+u":
		return -max(page-1, 1), true
	case "end", "G":
		return total, true
	case "home", "g":
		return -total, true
	}
	return 0, false
}
