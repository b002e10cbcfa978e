package aws

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"hush/runner/deliver/proxy"
	"hush/scan/mask"
	"hush/vault/problem"
)

const (
	// maxBody is above what any service takes in one call, but for the uploads that are streamed.
	maxBody = 80 << 20

	unsignedChunks = "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
	signedChunks   = "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"
)

// A signer is a pair whose stand-in the command holds.
type signer struct {
	*pair
	standIn sdk.Credentials
}

func (s *signer) Hosts() []string { return s.hosts }

func (s *signer) Masked() []mask.Secret {
	return []mask.Secret{
		{Name: s.key.Name, Value: reveal(s.key)},
		{Name: s.id.Name, Value: reveal(s.id), Plain: s.id.Plain},
		{Name: s.token.Name, Value: reveal(s.token)},
	}
}

func (s *signer) Apply(req *proxy.Request) error {
	if !req.HeadHolds(s.standIn.AccessKeyID) {
		return nil
	}
	auth, err := parseAuthorization(req.Header)
	presigned := req.URL.Query().Get("X-Amz-Credential") + req.URL.Query().Get("AWSAccessKeyId")
	if auth.id != s.standIn.AccessKeyID && !strings.HasPrefix(presigned, s.standIn.AccessKeyID) && !strings.Contains(req.Header.Get("Authorization"), s.standIn.AccessKeyID) {
		return nil // the ID is only mentioned
	}
	req.Refuse = refuser(req.Request, auth.service)
	if presigned != "" {
		return s.needsReal(errors.New("a URL that was presigned with a stand-in cannot work"))
	} else if err != nil {
		return s.needsReal(err)
	}

	payload := req.Header.Get("X-Amz-Content-Sha256")
	if strings.HasPrefix(payload, "STREAMING-") && payload != unsignedChunks && payload != signedChunks {
		return s.needsReal(errors.New("hush cannot sign this kind of stream again"))
	}
	var body []byte
	if payload == "" || req.Method != http.MethodPut && payload != unsignedChunks && payload != signedChunks {
		if body, err = req.ReadBody(maxBody); err != nil {
			return s.needsReal(err)
		}
		sum := sha256.Sum256(body)
		payload = cmp.Or(payload, hex.EncodeToString(sum[:]))
	}
	if !s.verify(req.Request, auth, payload) {
		return s.needsReal(errors.New("the request is not signed with this run's stand-in for " + s.key.Name))
	}
	actions := actionsOf(req.Request, body)
	if call := issuingCall(req.Request, auth.service, actions); call != "" {
		return s.needsReal(errors.New(call + " issues a credential, so it is refused for a stand-in"))
	}
	use := req.Describe(s.key, s.standIn.AccessKeyID)
	if actions != nil {
		use.Request, use.Place.Reading = auth.service+" "+strings.Join(actions, ", "), false // an action can write, even in a GET
	}
	if err := req.Use(use); err != nil {
		return err
	}
	return s.signAgain(req, auth, payload)
}

func (s *signer) needsReal(err error) error {
	return problem.With(err, "run the command with {}", problem.Do("--real", s.key.Name))
}

func (s *signer) verify(req *http.Request, auth authorization, payload string) bool {
	signed, err := sign(req, auth, s.standIn, payload)
	if err != nil {
		return false
	}
	want, err := parseAuthorization(signed.Header)
	return err == nil && subtle.ConstantTimeCompare([]byte(want.signature), []byte(auth.signature)) == 1
}

func (s *signer) signAgain(req *proxy.Request, auth authorization, payload string) error {
	real := sdk.Credentials{AccessKeyID: reveal(s.id), SecretAccessKey: reveal(s.key), SessionToken: reveal(s.token)}
	// The proxy may change these on the way.
	auth.headers = slices.DeleteFunc(auth.headers, func(name string) bool {
		return slices.Contains([]string{"accept-encoding", "transfer-encoding", "expect", "connection"}, name)
	})
	auth.time = time.Now() // the person may have taken longer than a signature lasts
	signed, err := sign(req.Request, auth, real, payload)
	if err != nil {
		return err
	}
	req.URL.RawQuery = signed.URL.RawQuery
	for _, name := range []string{"Authorization", "X-Amz-Date", "X-Amz-Security-Token"} {
		req.Header[name] = signed.Header[name]
	}
	req.Download = isS3(auth.service) && req.Method == http.MethodGet
	if payload != signedChunks || req.Body == nil {
		return nil
	}
	auth, err = parseAuthorization(signed.Header)
	req.Body = newChunkSigner(req.Context(), req.Body, real, auth)
	return err
}

// sign returns a signed copy of the request, which has only the headers that auth names.
func sign(req *http.Request, auth authorization, credentials sdk.Credentials, payload string) (*http.Request, error) {
	address := *req.URL
	signed := &http.Request{Method: req.Method, URL: &address, Host: req.Host, Header: http.Header{}}
	// The names stay in lower case, or the library would leave out some that other SDKs sign.
	for _, name := range auth.headers {
		switch name {
		case "host", "x-amz-date", "x-amz-security-token": // the library adds them
		case "content-length":
			signed.ContentLength = req.ContentLength
		case "transfer-encoding":
			signed.Header[name] = []string{"chunked"}
		default:
			signed.Header[name] = req.Header.Values(name)
		}
	}
	if signed.ContentLength == 0 && slices.Contains(auth.headers, "content-length") {
		signed.Header[emptyLength] = []string{strconv.Itoa(0)}
	}
	signer := v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = isS3(auth.service) })
	return signed, signer.SignHTTP(req.Context(), credentials, signed, payload, auth.service, auth.region, auth.time)
}

func isS3(service string) bool { return strings.HasPrefix(service, "s3") }

// An authorization is what a request says of its signature.
type authorization struct {
	id, region, service string
	headers             []string
	signature           string
	time                time.Time
}

func parseAuthorization(header http.Header) (auth authorization, err error) {
	fields, found := strings.CutPrefix(header.Get("Authorization"), "AWS4-HMAC-SHA256 ")
	for field := range strings.SplitSeq(fields, ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(field), "="); name {
		case "Credential":
			if scope := strings.Split(value, "/"); len(scope) == 5 {
				auth.id, auth.region, auth.service = scope[0], scope[2], scope[3]
			}
		case "SignedHeaders":
			auth.headers = strings.Split(value, ";")
		case "Signature":
			auth.signature = value
		}
	}
	auth.time, err = time.Parse("20060102T150405Z", header.Get("X-Amz-Date"))
	if !found || err != nil || auth.id == "" || auth.headers == nil || auth.signature == "" {
		return auth, errors.New("the request is not signed with Signature Version 4")
	}
	return auth, nil
}
