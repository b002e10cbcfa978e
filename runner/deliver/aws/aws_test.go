package aws

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"hush/runner/deliver"
	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/proxy/proxytest"
	"hush/vault/problem"
)

const (
	realID     = "AKIAFAKEFAKEFAKE7Q2M"
	realSecret = "FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJ/FAKE+k2"
	realToken  = "FAKEtoken8Hq5Vb1Xz7Rm4FAKE"
)

var realPair = sdk.Credentials{AccessKeyID: realID, SecretAccessKey: realSecret, SessionToken: realToken}

func must[T any](result T, err error) T { return proxytest.Must(result, err) }

// signWith signs a request with AWS's own library.
func signWith(pair sdk.Credentials, req *http.Request, payload, service string, at time.Time) {
	signer := v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = service == "s3" })
	if err := signer.SignHTTP(req.Context(), pair, req, payload, service, "eu-west-1", at); err != nil {
		panic(err)
	}
}

// verifying answers 403 unless AWS's library arrives at the same signature with the real pair.
func verifying(next func(w http.ResponseWriter, body []byte, auth authorization)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		auth, _ := parseAuthorization(r.Header)
		again := must(http.NewRequest(r.Method, "https://"+r.Host+r.RequestURI, bytes.NewReader(body)))
		for _, name := range auth.headers {
			if name != "host" {
				again.Header[http.CanonicalHeaderKey(name)] = slices.Clone(r.Header.Values(name))
			}
		}
		payload := r.Header.Get("X-Amz-Content-Sha256")
		if payload == "" {
			payload = hash(body)
		}
		signWith(realPair, again, payload, auth.service, auth.time)
		if again.Header.Get("Authorization") != r.Header.Get("Authorization") || r.Header.Get("X-Amz-Security-Token") != realToken {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		next(w, body, auth)
	}
}

func start(t *testing.T, next func(http.ResponseWriter, []byte, authorization)) (*proxytest.World, sdk.Credentials) {
	w := proxytest.New(t, verifying(next))
	values := delivertest.Values(map[string]string{"AWS_ACCESS_KEY_ID": realID, "AWS_SECRET_ACCESS_KEY": realSecret, "AWS_SESSION_TOKEN": realToken})
	secret := w.Start(Plan, values[1], values)
	if strings.Contains(fmt.Sprint(w.Env()), "FAKE") || len(secret) != 40 || len(w.Hidden()) != 3 {
		t.Fatalf("the command gets %v", w.Env())
	}
	return w, sdk.Credentials{AccessKeyID: w.Getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: secret, SessionToken: w.Getenv("AWS_SESSION_TOKEN")}
}

type call struct{ service, method, target, header, body string }

func (c call) signed(pair sdk.Credentials) *http.Request {
	req := must(http.NewRequest(c.method, "https://"+c.service+".amazonaws.com"+c.target, strings.NewReader(c.body)))
	if name, value, found := strings.Cut(c.header, ": "); found {
		req.Header.Set(name, value)
	}
	signWith(pair, req, hash([]byte(c.body)), c.service, time.Now())
	return req
}

const form = "Content-Type: application/x-www-form-urlencoded"

func TestRequestsAreSignedAgain(t *testing.T) {
	w, pair := start(t, func(w http.ResponseWriter, _ []byte, _ authorization) { fmt.Fprint(w, realToken) })
	for c, want := range map[call]string{
		{"s3", "GET", "/bucket/a%20b%2Bc?list-type=2&a-b=1&a=%2F+", "Accept-Encoding: gzip", ""}: "true GET /bucket/a%20b%2Bc",
		{"s3", "PUT", "/bucket/key", "X-Amz-Meta-Note: two  spaces", "content"}:                  "false PUT /bucket/key",
		{"lambda", "POST", "/functions/arn%3Aaws/invocations", "", "{}"}:                         "false POST /functions/arn%3Aaws/invocations",
		{"sts", "POST", "/", form, "Action=GetCallerIdentity"}:                                   "false sts GetCallerIdentity",
		{"ec2", "GET", "/?Action=TerminateInstances", "", ""}:                                    "false ec2 TerminateInstances",
		{"dynamodb", "POST", "/", "X-Amz-Target: DynamoDB_20120810.Scan", "{}"}:                  "false dynamodb Scan",
	} {
		if reply := w.Open(c.signed(pair)); reply.Text() != "[redacted:AWS_SESSION_TOKEN]" {
			t.Fatalf("%v: got %s; %s", c, reply.Status, w.Notes())
		}
		use := w.Uses()[len(w.Uses())-1]
		if got := fmt.Sprint(use.Place.Reading, " ", use.Request); got != want || use.Place.Address != c.service+".amazonaws.com" {
			t.Errorf("%v: got %+v", c, use)
		}
	}
}

func TestWhatIsRefusedCausesNoUseAndNoDial(t *testing.T) {
	w, pair := start(t, nil)
	wrong := pair
	wrong.SecretAccessKey = "FAKE"
	presigned := must(http.NewRequest(http.MethodGet, "https://s3.amazonaws.com/b/k?X-Amz-Credential="+pair.AccessKeyID+"%2F2027", nil))
	requests := []*http.Request{presigned, call{"s3", "GET", "/", "", ""}.signed(wrong)}
	for _, c := range []call{
		{"sts", "POST", "/", form, "Version=1&Action=GetSessionToken"},
		{"sts", "POST", "/?Action=GetCallerIdentity", form, "%41ction=Assume%52ole"},
		{"sts", "POST", "/", form, "Action=SomethingNew"},
		{"s3", "POST", "/", "", "Action=AssumeRole"},
		{"iam", "GET", "/?Action=CreateAccessKey", "", ""},
		{"iam", "POST", "/?Action=GetUser", "Content-Encoding: gzip", "opaque"},
		{"ecr", "POST", "/", "X-Amz-Target: AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken", "{}"},
		{"codepipeline", "POST", "/", "X-Amz-Target: CodePipeline_20150709.PollForJobs", "{}"},
		{"gamelift", "POST", "/service/GameLift/operation/GetComputeAccess", "Smithy-Protocol: rpc-v2-cbor", ""},
		{"lakeformation", "POST", "/AssumeDecoratedRoleWithSAML", "", "{}"},
		{"datazone", "GET", "/v2/domains/d/connections/c?withSecret=true", "", ""},
		{"deadline", "GET", "/2023-10-12/farms/f/queues/q/user-roles", "", ""},
		{"finspace-api", "GET", "/credentials/programmatic", "", ""},
		{"connect", "GET", "/user/federate/i", "", ""},
		{"s3express", "GET", "/?session", "", ""},
		{"codeartifact", "POST", "/v1/authorization-token?domain=d", "", ""},
		{"s3", "PUT", "/b/k", "X-Amz-Content-Sha256: STREAMING-AWS4-HMAC-SHA256-EVENTS", ""},
	} {
		requests = append(requests, c.signed(pair))
	}
	for _, req := range requests {
		reply := w.Open(req)
		if body := reply.Text(); reply.StatusCode != http.StatusForbidden || !strings.Contains(body, "AccessDenied") || !strings.Contains(body, "--real AWS_SECRET_ACCESS_KEY") {
			t.Errorf("%s: got %s %s", req.URL, reply.Status, body)
		}
	}
	if len(w.Uses())+len(w.Received()) != 0 {
		t.Errorf("uses %v, requests %v", w.Uses(), w.Received())
	}
	w.Refuse(problem.New("the person said no", "ask them"))
	if body := w.Open(call{"s3", "GET", "/", "", ""}.signed(pair)).Text(); !strings.Contains(body, "<Message>hush: the person said no") || len(w.Received()) != 0 {
		t.Errorf("got %s", body)
	}
}

func TestAnotherHostGetsOnlyTheStandIn(t *testing.T) {
	w, pair := start(t, nil)
	req := must(http.NewRequest(http.MethodGet, "https://amazonaws.com.other.test/", nil))
	signWith(pair, req, hash(nil), "s3", time.Now())
	if w.Open(req); strings.Contains(fmt.Sprint(w.Last().Header), "FAKE") || w.Uses() != nil {
		t.Errorf("it got %v", w.Last().Header)
	}
}

// chunked frames and signs an upload with AWS's own library.
func chunked(t *testing.T, pair sdk.Credentials, auth authorization, chunks ...string) (body []byte) {
	signer := v4.NewStreamSigner(pair, auth.service, auth.region, must(hex.DecodeString(auth.signature)))
	for _, chunk := range chunks {
		body = fmt.Appendf(body, "%x;chunk-signature=%x\r\n%s\r\n", len(chunk), must(signer.GetSignature(t.Context(), nil, []byte(chunk), auth.time)), chunk)
	}
	return body
}

func TestSignedChunksAreSignedAgain(t *testing.T) {
	chunks := []string{strings.Repeat("a", 70_000), "end", ""}
	w, pair := start(t, func(w http.ResponseWriter, body []byte, auth authorization) {
		fmt.Fprint(w, bytes.Equal(body, chunked(t, realPair, auth, chunks...)))
	})
	req := must(http.NewRequest(http.MethodPut, "https://s3.amazonaws.com/b/k", nil))
	req.ContentLength = int64(len(chunked(t, pair, authorization{}, chunks...)))
	req.Header.Set("X-Amz-Content-Sha256", signedChunks)
	signWith(pair, req, signedChunks, "s3", time.Now())
	req.Body = io.NopCloser(bytes.NewReader(chunked(t, pair, must(parseAuthorization(req.Header)), chunks...)))
	if reply := w.Open(req); reply.Text() != "true" {
		t.Errorf("got %s; %s", reply.Status, w.Notes())
	}
}

func TestADownloadKeepsItsLengthAndEncoding(t *testing.T) {
	content := strings.Repeat("data ", 20_000) + realSecret
	w, pair := start(t, func(w http.ResponseWriter, _ []byte, _ authorization) {
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Content-Encoding", "br")
		fmt.Fprint(w, content)
	})
	reply := w.Open(call{"s3", "GET", "/b/k", "", ""}.signed(pair))
	if body := reply.Text(); len(body) != len(content) || reply.ContentLength != int64(len(content)) || strings.Contains(body, "FAKE") || reply.Header.Get("Content-Encoding") != "br" {
		t.Errorf("got %d bytes, %v", len(body), reply.Header)
	}
	w.Open(call{"s3", "HEAD", "/b/k", "", ""}.signed(pair)) // on the same connection, so the download has ended
	if notes := w.Notes(); !strings.Contains(notes, "has a marker in place of") {
		t.Errorf("got %q", notes)
	}
}

func TestPlan(t *testing.T) {
	for stored, want := range map[string]string{
		"AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_USE_FIPS_ENDPOINT=true":             "2 for AWS",
		"AWS_SECRET_ACCESS_KEY= AWS_ACCESS_KEY_ID= AWS_SESSION_TOKEN=":                   "3 for AWS",
		"AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN=":                     "2 for AWS",
		"AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_ENDPOINT_URL=http://localhost:9000": "2 for localhost:9000, AWS",
		"AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID ACME_ENDPOINT=https://acme.test":        "2 for AWS",
		"MINIO_SECRET_KEY MINIO_ACCESS_KEY MINIO_ENDPOINT=files.shop.test":               "2 for files.shop.test",
		"AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID S3_ENDPOINT=http://minio:9000":          "S3_ENDPOINT has no TLS",
		"MINIO_SECRET_KEY MINIO_ACCESS_KEY":                                              "it has no hosts, and no MINIO_ENDPOINT is stored beside it",
		"AWS_SECRET_ACCESS_KEY":                                                          "it signs requests, and no AWS_ACCESS_KEY_ID is stored beside it",
		"STRIPE_SECRET_KEY STRIPE_KEY":                                                   "",
	} {
		texts := map[string]string{}
		for field := range strings.FieldsSeq(stored) {
			name, text, given := strings.Cut(field, "=")
			if texts[name] = text; !given {
				texts[name] = realSecret
			}
		}
		values := delivertest.Values(texts)
		secret := values[slices.IndexFunc(values, func(v deliver.Value) bool { return strings.Contains(v.Name, "SECRET") })]
		standIn, got := Plan(secret, deliver.Offer{Beside: values})
		if standIn != nil {
			got = fmt.Sprint(len(standIn.Terms()), " ", standIn.Terms()[0].Text)
		}
		if got != want {
			t.Errorf("%s: got %q", stored, got)
		}
	}
}

func FuzzAuthorization(f *testing.F) {
	f.Add(algorithm + " Credential=A/20270102/r/s3/aws4_request,SignedHeaders=host;x-amz-date, Signature=ab")
	f.Fuzz(func(t *testing.T, text string) {
		header := http.Header{"Authorization": {text}, "X-Amz-Date": {"20270102T000000Z"}}
		auth, err := parseAuthorization(header)
		if err != nil {
			return
		}
		header.Set("Authorization", auth.String())
		if again, err := parseAuthorization(header); err != nil || again.id != auth.id || again.service != auth.service || again.region != auth.region {
			t.Errorf("%q was read as %v, then %v", text, auth, again)
		}
	})
}

// What is accepted keeps its length.
func FuzzChunks(f *testing.F) {
	signature := ";chunk-signature=" + strings.Repeat("0", 64) + "\r\n"
	f.Add([]byte("3" + signature + "abc\r\n0" + signature + "\r\n"))
	f.Fuzz(func(t *testing.T, body []byte) {
		source := bufio.NewReader(bytes.NewReader(body))
		signed, err := io.ReadAll(&chunkSigner{source: source})
		if rest, _ := io.ReadAll(source); err == nil && len(signed)+len(rest) != len(body) {
			t.Errorf("%q became %q", body, signed)
		}
	})
}
