package httpcall

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"hush/scan/mask"
	"hush/vault/problem"
)

const maxCaptureReply = 8 << 20

// take moves the credential from body to result, and returns what is left to show.
// When a successful reply does not yield it, the reply may still hold it
// somewhere, so the error is all that the requester gets.
func (c Capture) take(body []byte, whole bool, result *Result, hider *masker) ([]byte, error) {
	entire := c.Field == "" || c.Field == wholeBody
	value, err := c.find(body, entire)
	if result.Code/100 != 2 {
		if err == nil && !entire {
			hider.add(c.Name, value)
		}
		result.Notes = append(result.Notes, fmt.Sprintf("nothing was captured as %s, because the status is %d", c.Name, result.Code))
		return body, nil
	}
	if !whole {
		err = fmt.Errorf("it is larger than %d MiB", maxCaptureReply>>20)
	}
	if err == nil {
		// Storing an echo under a new name would free a secret from its hosts.
		_ = mask.NewFinder(hider.sent).Find(strings.NewReader(value), func(name string, _ int) {
			err = errors.New("what it gives holds " + name + ", which was sent")
		})
	}
	if err != nil {
		return nil, refusal{problem.New(
			fmt.Sprintf("the server answered %d, but nothing was captured as %s from its reply: %s", result.Code, c.Name, err),
			"the reply is not shown, as it may hold a new credential; check the field in the API's documentation, and revoke what this call issued")}
	}
	result.Captured = value
	hider.add(c.Name, value)
	if entire {
		return []byte(mask.Marker(c.Name)), nil
	}
	return body, nil
}

func (c Capture) find(body []byte, entire bool) (value string, err error) {
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	if !entire {
		value, err = jsonField(body, c.Field)
	} else {
		value = strings.TrimRight(string(body), "\r\n")
		if strings.Contains(value, "\n") {
			value = string(body) // only a single line loses its line ending
		}
	}
	if err == nil && value == "" {
		err = errors.New("the value is empty")
	}
	return value, err
}

// jsonField follows a path such as data.keys.0.token or .data.keys[0].token.
func jsonField(document json.RawMessage, path string) (string, error) {
	if !json.Valid(document) {
		return "", errors.New("it is not JSON")
	}
	for step := range strings.FieldsFuncSeq(strings.TrimPrefix(path, "$."), func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		document = child(document, step)
		if document == nil {
			return "", fmt.Errorf("it has no field %q", path)
		}
	}
	// An object or list is refused: its parts could not all be masked in the rest of the reply.
	var text string
	var number json.Number
	if json.Unmarshal(document, &text) == nil {
		return text, nil
	} else if json.Unmarshal(document, &number) == nil {
		return number.String(), nil
	}
	return "", fmt.Errorf("its field %q is not a string or number", path)
}

func child(document json.RawMessage, step string) json.RawMessage {
	var object map[string]json.RawMessage
	if json.Unmarshal(document, &object) == nil {
		return object[step]
	}
	var list []json.RawMessage
	if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(document, &list) == nil && 0 <= index && index < len(list) {
		return list[index]
	}
	return nil
}
