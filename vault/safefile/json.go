package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"hush/vault/problem"
)

const maxJSON = 64 << 20

// ErrDamaged is wrapped by the error for a file that is not the JSON it should be.
var ErrDamaged = errors.New("is damaged")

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
		return problem.With(fmt.Errorf("%s %w", path, ErrDamaged), "{} mends it from a backup; without one, move it away to start it afresh", problem.Do("restore", "FILE"))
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
