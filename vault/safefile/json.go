package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"hush/vault/problem"
)

const maxJSON = 64 << 20

// ReadJSON fills into from path, and leaves it alone if there is no such file.
func ReadJSON[T any](path string, into *T) error {
	data, err := Read(path, maxJSON)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// Decoded apart, so that a file holding "null" cannot leave a nil map behind.
	target := into
	if err := json.Unmarshal(data, &target); err != nil || target == nil {
		return problem.New(fmt.Sprintf("%s is damaged", path), "put it back from a copy, or move it away to start it afresh")
	}
	return nil
}

// WriteJSON is [Write] for a value as JSON.
func WriteJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}
