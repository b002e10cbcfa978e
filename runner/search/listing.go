package search

import (
	"slices"
	"strings"

	"hush/scan/mask"
)

// wrapWidth is less than any width at which keys are wrapped.
const wrapWidth = 60

// block is wrapped base64 in a listing that starts each line with its number or its file's name.
type block struct {
	text       int // which text it is in
	start, end int
	bare       []string // its lines without those
}

// maskListings is [mask.Each], and also finds a key that such a listing has
// broken up, as `cat -n`, `grep -r` and most clients' file tools do.
func maskListings(secrets []mask.Secret, texts []string) (masked, names []string) {
	var blocks []block
	for i, text := range texts {
		blocks = append(blocks, blocksIn(i, text)...)
	}
	all := slices.Clone(texts)
	for _, b := range blocks {
		all = append(all, strings.Join(b.bare, "\n"))
	}
	masked, names = mask.Each(secrets, all)
	if slices.Equal(masked[len(texts):], all[len(texts):]) {
		return masked[:len(texts)], names
	}
	// The blocks' places are those in the texts as given, so these are masked again afterwards.
	rebuilt, copied := make([]strings.Builder, len(texts)), make([]int, len(texts))
	for i, b := range blocks {
		if clean := masked[len(texts)+i]; clean != all[len(texts)+i] {
			rebuilt[b.text].WriteString(texts[b.text][copied[b.text]:b.start] + clean)
			copied[b.text] = b.end
		}
	}
	for i, text := range texts {
		all[i] = rebuilt[i].String() + text[copied[i]:]
	}
	masked, _ = mask.Each(secrets, all[:len(texts)])
	return masked, names
}

func blocksIn(index int, text string) (blocks []block) {
	var current block
	finish := func() {
		if len(current.bare) > 1 {
			blocks = append(blocks, current)
		}
		current = block{}
	}
	offset := 0
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n ")
		lead := strings.TrimRightFunc(content, isBase64)
		bare := content[len(lead):]
		full := lead != "" && len(bare) >= wrapWidth
		if full && current.bare == nil {
			current = block{text: index, start: offset + len(lead)}
		}
		if full || bare != "" && current.bare != nil {
			current.bare, current.end = append(current.bare, bare), offset+len(content)
		}
		if !full {
			finish()
		}
		offset += len(line)
	}
	finish()
	return blocks
}

func isBase64(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '+' || r == '/' || r == '='
}
