package story

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hush/runner/deliver/ssh/sshtest"
)

func TestAKeyInAnUnusualPlaceNeedsItsOwnCard(t *testing.T) {
	s := newShop(t, "").open()
	gets(t, s.allowAll("true"), 0)
	wait := s.start(s.curl("")...)
	s.answer("a", "Use this secret?")
	gets(t, wait(), 0, "accepted")

	wait = s.start("run", "--", "sh", "-c", `curl -sS -H "X-Note: $STRIPE_SECRET_KEY" "$API/v1/charges"`)
	s.answer("n", "Use this secret?", `header "X-Note"`)
	gets(t, wait(), 0, "hush: ")
}

func TestAnAgentSignsForAWSWithoutThePair(t *testing.T) {
	const id = "AKIAFAKEFAKEFAKE7Q2M"
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "signed by the stored pair:", strings.Contains(r.Header.Get("Authorization"), id))
	}))
	t.Cleanup(bucket.Close)
	s := newShop(t, "AWS_ACCESS_KEY_ID="+id+"\nAWS_SECRET_ACCESS_KEY=FAKEq7Zr2mXv9LpT4wKd8NcY3hBs6GfJFAKE1k2x\nAWS_ENDPOINT_URL="+bucket.URL+"\n").open()
	gets(t, s.allowAll("true"), 0)
	wait := s.start("run", "--", "sh", "-c", `env >environment
		curl -sS --aws-sigv4 aws:amz:us-east-1:s3 -u "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" "$AWS_ENDPOINT_URL/shop/a"`)
	s.answer("y", "Use this secret?", "AWS_SECRET_ACCESS_KEY", bucket.Listener.Addr().String(), "GET /shop/a")
	gets(t, wait(), 0, "signed by the stored pair: true")
	holdsNoSecret(t, s.Read("environment"))
}

func TestAnAgentLogsInOverSSHWithoutTheKey(t *testing.T) {
	key := sshtest.NewKey()
	server := sshtest.Start(t, key)
	s := newShop(t, `DEPLOY_KEY="`+key.PEM+"\"\n").open()
	gets(t, s.allowAll("true"), 0)
	login := []string{"run", "--", "sh", "-c", `env >environment; ` + server.Client + ` 127.0.0.1 echo admitted`}

	wait := s.start(login...)
	s.answer("n", "Use this secret?", "DEPLOY_KEY", server.Address, "SSH login as")
	gets(t, wait(), 255, "DEPLOY_KEY did not sign")

	wait = s.start(login...)
	s.answer("y", "Use this secret?", server.Address)
	gets(t, wait(), 0, "admitted")
	if strings.Contains(s.Read("environment"), "PRIVATE KEY") {
		t.Error("the command held the key")
	}
}
