package aws

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file follows "Create a signed AWS API request" in the IAM guide. AWS's Go
// signer, which the tests compare it with, cannot check what other SDKs sign,
// such as a Content-Length of 0.

const (
	algorithm  = "AWS4-HMAC-SHA256"
	timeLayout = "20060102T150405Z"
)

// An authorization is what a request says of its signature.
type authorization struct {
	id, region, service string
	headers             []string
	signature           string
	time                time.Time
}

func parseAuthorization(header http.Header) (auth authorization, err error) {
	fields, found := strings.CutPrefix(header.Get("Authorization"), algorithm+" ")
	for field := range strings.SplitSeq(fields, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(field), "="); name {
		case "Credential":
			if scope := strings.Split(value, "/"); len(scope) == 5 {
				auth.id, auth.region, auth.service = scope[0], scope[2], scope[3]
			}
		case "SignedHeaders":
			auth.headers = slices.Compact(slices.Sorted(strings.SplitSeq(strings.ToLower(value), ";")))
		case "Signature":
			auth.signature = value
		}
	}
	auth.time, err = time.Parse(timeLayout, header.Get("X-Amz-Date"))
	// A signature that left out the host would be good at any other.
	if !found || err != nil || auth.id == "" || !slices.Contains(auth.headers, "host") || auth.signature == "" {
		return auth, errors.New("the request is not signed with Signature Version 4")
	}
	return auth, nil
}

func (a authorization) String() string {
	return fmt.Sprintf("%s Credential=%s/%s, SignedHeaders=%s, Signature=%s", algorithm, a.id, strings.Join(a.scope(), "/"), strings.Join(a.headers, ";"), a.signature)
}

func (a authorization) scope() []string {
	return []string{a.time.Format("20060102"), a.region, a.service, "aws4_request"}
}

func (a authorization) signRequest(req *http.Request, payload, secret string) string {
	path := cmp.Or(req.URL.EscapedPath(), "/")
	if !isS3(a.service) {
		path = strings.ReplaceAll(escape(path), "%2F", "/")
	}
	lines := []string{req.Method, path, canonicalQuery(req.URL.Query())}
	for _, name := range a.headers {
		lines = append(lines, name+":"+canonicalHeader(req, name))
	}
	lines = append(lines, "", strings.Join(a.headers, ";"), payload)
	return a.sign(algorithm, secret, hash([]byte(strings.Join(lines, "\n"))))
}

// signChunk returns the signature that follows a's own in an upload.
func (a authorization) signChunk(data []byte, secret string) string {
	return a.sign(algorithm+"-PAYLOAD", secret, a.signature+"\n"+hash(nil)+"\n"+hash(data))
}

func (a authorization) sign(kind, secret, content string) string {
	key := []byte("AWS4" + secret)
	for _, part := range append(a.scope(), strings.Join([]string{kind, a.time.Format(timeLayout), strings.Join(a.scope(), "/"), content}, "\n")) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return hex.EncodeToString(key)
}

func canonicalQuery(query url.Values) string {
	escaped := map[string][]string{}
	for name, values := range query {
		for _, value := range values {
			escaped[escape(name)] = append(escaped[escape(name)], escape(name)+"="+escape(value))
		}
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(escaped)) {
		fields = append(fields, slices.Sorted(slices.Values(escaped[name]))...)
	}
	return strings.Join(fields, "&")
}

func canonicalHeader(req *http.Request, name string) string {
	switch name {
	case "host":
		return req.Host
	case "content-length":
		return strconv.FormatInt(req.ContentLength, 10)
	case "transfer-encoding":
		return "chunked"
	}
	var values []string
	for _, value := range req.Header.Values(name) {
		values = append(values, strings.Join(strings.Fields(value), " "))
	}
	return strings.Join(values, ",")
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func isS3(service string) bool { return strings.HasPrefix(service, "s3") }
