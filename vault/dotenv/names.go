package dotenv

import "hush/vault/varname"

// wordLength returns the length of the run of letters, digits and "_" that text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		if !varname.IsWordByte(text[i]) {
			return i
		}
	}
	return len(text)
}
