package aws

import (
	"bufio"
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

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
	standIn credentials
}

type credentials struct{ id, secret, token string }

func (s *signer) Hosts() []string { return s.hosts }

func (s *signer) Masked() []mask.Secret {
	return []mask.Secret{
		{Name: s.key.Name, Value: reveal(s.key)},
		{Name: s.id.Name, Value: reveal(s.id), Plain: s.id.Plain},
		{Name: s.token.Name, Value: reveal(s.token)},
	}
}

func (s *signer) Apply(req *proxy.Request) error {
	if !req.HeadHolds(s.standIn.id) {
		return nil
	}
	auth, err := parseAuthorization(req.Header)
	presigned := req.URL.Query().Get("X-Amz-Credential") + req.URL.Query().Get("AWSAccessKeyId")
	if !strings.HasPrefix(presigned, s.standIn.id) && !strings.Contains(req.Header.Get("Authorization"), s.standIn.id) {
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
	// Any body but an upload's may name an action.
	var body []byte
	if payload == "" || !isS3(auth.service) || req.Method != http.MethodPut {
		var fits bool
		if body, fits, err = req.ReadBody(maxBody); err != nil {
			return err
		} else if !fits {
			return s.needsReal(fmt.Errorf("the request's body is larger than %d MiB", maxBody>>20))
		}
		payload = cmp.Or(payload, hash(body))
	}
	if subtle.ConstantTimeCompare([]byte(auth.signature), []byte(auth.signRequest(req.Request, payload, s.standIn.secret))) != 1 {
		return s.needsReal(errors.New("the request is not signed with this run's stand-in for " + s.key.Name))
	}
	actions := actionsOf(req.Request, body)
	if call := issuingCall(req.Request, auth.service, actions); call != "" {
		return s.needsReal(errors.New(call + " issues a credential, so it is refused for a stand-in"))
	}
	use := req.Describe(s.key, s.standIn.id)
	if actions != nil {
		use.Request, use.Place.Reading = auth.service+" "+strings.Join(actions, ", "), false // an action can write, even in a GET
	}
	if err := req.Use(use); err != nil {
		return err
	}
	s.signAgain(req, auth, payload)
	return nil
}

func (s *signer) needsReal(err error) error {
	return problem.With(err, "run the command with {}", problem.Do("--real", s.key.Name))
}

func (s *signer) signAgain(req *proxy.Request, auth authorization, payload string) {
	real := credentials{reveal(s.id), reveal(s.key), reveal(s.token)}
	auth.id, auth.time = real.id, time.Now().UTC() // the person may have taken longer than a signature lasts
	req.Header.Set("X-Amz-Date", auth.time.Format(timeLayout))
	// The proxy may change or drop these on the way, or sets them below.
	auth.headers = slices.DeleteFunc(auth.headers, func(name string) bool {
		return slices.Contains([]string{"accept-encoding", "transfer-encoding", "expect", "connection", "x-amz-date", "x-amz-security-token"}, name) ||
			name == "content-length" && req.ContentLength <= 0
	})
	auth.headers = append(auth.headers, "x-amz-date")
	req.Header.Del("X-Amz-Security-Token")
	if real.token != "" {
		req.Header.Set("X-Amz-Security-Token", real.token)
		auth.headers = append(auth.headers, "x-amz-security-token")
	}
	slices.Sort(auth.headers)
	auth.signature = auth.signRequest(req.Request, payload, real.secret)
	req.Header.Set("Authorization", auth.String())
	req.Download = isS3(auth.service) && req.Method == http.MethodGet
	if payload == signedChunks && req.Body != nil {
		req.GetBody = nil // it would give the stand-in's signatures
		req.Body = &chunkSigner{Closer: req.Body, source: bufio.NewReader(req.Body), auth: auth, secret: real.secret}
	}
}
