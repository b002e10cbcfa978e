package httpkey

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"hush/runner/deliver/proxy"
	"hush/sets/catalog"
)

// A key is an API key whose stand-in the command holds.
type key struct {
	*standIn
	text string

	used    atomic.Bool
	refused atomic.Pointer[proxy.Request] // one without the stand-in, that was answered with 401
}

func (k *key) Apply(req *proxy.Request) error {
	spots, err := find(req, k.text)
	if err != nil {
		return err
	}
	spots = k.choose(req, spots)
	if len(spots) == 0 {
		k.watch(req)
		return nil
	}
	var asked []string
	for _, spot := range spots {
		use := req.Describe(k.secret, k.text)
		if !k.usual(req, spot) {
			use.Place.Field = strings.ReplaceAll(spot.String(), k.text, "…")
		}
		if slices.Contains(asked, use.Place.Field) {
			continue
		}
		asked = append(asked, use.Place.Field)
		if err := req.Use(use); err != nil {
			return err
		}
	}
	k.used.Store(true)
	value := k.value()
	for _, spot := range spots {
		spot.swap(value)
	}
	return nil
}

// choose returns the spots that get the value. A stand-in that is merely quoted
// beside the real credential stays a stand-in, and causes no question.
func (k *key) choose(req *proxy.Request, spots []spot) (chosen []spot) {
	for _, spot := range spots {
		if k.usual(req, spot) || spot.In == catalog.InHeader && namesCredential(spot.Name) {
			chosen = append(chosen, spot)
		}
	}
	if chosen != nil {
		return chosen
	}
	if i := slices.IndexFunc(spots, func(s spot) bool { return namesCredential(s.Name) }); i >= 0 {
		return spots[i : i+1]
	}
	if len(spots) > 0 && spots[0].In != catalog.InBody {
		return spots[:1]
	}
	return nil
}

func (k *key) usual(req *proxy.Request, s spot) bool {
	return catalog.UsualPlace(k.secret.Stored, s.Place, req.URL.Path)
}

func namesCredential(field string) bool {
	field = strings.ToLower(field)
	return field != "idempotency-key" && slices.ContainsFunc([]string{"key", "token", "secret", "auth", "password"}, func(word string) bool {
		return strings.Contains(field, word)
	})
}

// watch remembers a refusal of a request that held none of the host's stand-ins.
func (k *key) watch(req *proxy.Request) {
	if req.OnReply != nil || k.used.Load() {
		return
	}
	req.OnReply = func(status int) {
		if status == http.StatusUnauthorized {
			k.refused.Store(req)
		}
	}
}
