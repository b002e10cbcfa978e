package httpkey

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"hush/runner/deliver/proxy"
	"hush/runner/httpcall/outbound"
	"hush/sets/catalog"
)

// maxBody is the largest form or JSON body whose fields are looked at.
const maxBody = 16 << 10

// A spot is a place in one request that holds a stand-in.
type spot struct {
	catalog.Place
	swap func(value string)
}

// find returns the spots in the request's head or, if it has none, in its body.
func find(req *proxy.Request, standIn string) ([]spot, error) {
	if req.HeadHolds(standIn) {
		return slices.Concat(inHeaders(req, standIn), inQuery(req, standIn), inPath(req, standIn)), nil
	}
	kind := req.BodyType()
	if kind == "" {
		return nil, nil
	}
	body, fits, err := req.ReadBody(maxBody)
	// Separators may be escaped.
	if !fits || !strings.ContainsAny(standIn, ":|") && !bytes.Contains(body, []byte(standIn)) {
		return nil, err
	}
	if kind == proxy.Form {
		return inForm(req, string(body), standIn), nil
	}
	return inJSON(req, body, standIn), nil
}

func inHeaders(req *proxy.Request, standIn string) (spots []spot) {
	for name, values := range req.Header {
		for i, text := range values {
			place := catalog.Place{In: catalog.InHeader, Name: name}
			if login, ok := proxy.BasicLogin(text); ok && strings.Contains(login, standIn) {
				spots = append(spots, spot{place, func(value string) {
					values[i] = text[:len("Basic ")] + outbound.BasicToken(strings.Replace(login, standIn, value, 1))
				}})
			} else if strings.Contains(text, standIn) {
				spots = append(spots, spot{place, func(value string) { values[i] = strings.Replace(text, standIn, value, 1) }})
			}
		}
	}
	slices.SortFunc(spots, func(a, b spot) int { return strings.Compare(a.Name, b.Name) })
	return spots
}

func inQuery(req *proxy.Request, standIn string) (spots []spot) {
	for _, name := range fieldsWith(req.URL.RawQuery, standIn) {
		spots = append(spots, spot{catalog.Place{In: catalog.InQuery, Name: name}, func(value string) {
			req.URL.RawQuery = setField(req.URL.RawQuery, name, standIn, value)
		}})
	}
	return spots
}

// inPath names the spot by all that comes before it, as in "/bot".
func inPath(req *proxy.Request, standIn string) []spot {
	before, after, found := strings.Cut(req.URL.Path, standIn)
	if !found || outbound.LeavesPath(req.URL.Path) {
		return nil
	}
	return []spot{{catalog.Place{In: catalog.InPath, Name: before}, func(value string) {
		req.URL.Path = before + value + after
		req.URL.RawPath = strings.Replace(req.URL.RawPath, standIn, url.PathEscape(value), 1)
	}}}
}

func inForm(req *proxy.Request, body, standIn string) (spots []spot) {
	for _, name := range fieldsWith(body, standIn) {
		spots = append(spots, spot{catalog.Place{In: catalog.InBody, Name: name}, func(value string) {
			body = setField(body, name, standIn, value)
			req.SetBody([]byte(body))
		}})
	}
	return spots
}

// inJSON looks at the fields of the outermost object.
func inJSON(req *proxy.Request, body []byte, standIn string) (spots []spot) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if json.Unmarshal(fields[name], &text) != nil || text != standIn {
			continue
		}
		spots = append(spots, spot{catalog.Place{In: catalog.InBody, Name: name}, func(value string) {
			fields[name], _ = json.Marshal(value)
			swapped, _ := json.Marshal(fields) // each part was valid JSON
			req.SetBody(swapped)
		}})
	}
	return spots
}

// fieldsWith returns the names of the URL-encoded fields whose whole value is text.
func fieldsWith(encoded, text string) (names []string) {
	for field := range strings.SplitSeq(encoded, "&") {
		if name, value := decodeField(field); value == text {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// setField changes the first field that has this name and value, and leaves the rest as written.
func setField(encoded, name, from, to string) string {
	fields := strings.Split(encoded, "&")
	for i, field := range fields {
		if gotName, got := decodeField(field); gotName == name && got == from {
			written, _, _ := strings.Cut(field, "=")
			fields[i] = written + "=" + url.QueryEscape(to)
			break
		}
	}
	return strings.Join(fields, "&")
}

// decodeField returns nothing for a field that is not well encoded.
func decodeField(field string) (name, value string) {
	name, value, _ = strings.Cut(field, "=")
	name, nameErr := url.QueryUnescape(name)
	value, err := url.QueryUnescape(value)
	if nameErr != nil || err != nil {
		return "", ""
	}
	return name, value
}
