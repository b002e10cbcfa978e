package scan

import (
	"bufio"
	"io"
	"strings"

	"hush/vault/varname"
)

// maxExample is how much of an example file is read.
const maxExample = 1 << 20

// exampleNames returns the names that an example file sets. Its values need not be well formed.
func exampleNames(file string, content io.Reader) (names []Variable, err error) {
	lines := bufio.NewScanner(io.LimitReader(content, maxExample))
	lines.Buffer(nil, maxExample+1)
	for number := 1; lines.Scan(); number++ {
		name := varname.Assigned(lines.Text())
		// The last line of a key in base64 also ends in =, but is not in capitals.
		if name != "" && (name == strings.ToUpper(name) || strings.Contains(name, "_")) {
			names = append(names, Variable{Name: name, Places: []Place{{file, number}}})
		}
	}
	return names, lines.Err()
}
