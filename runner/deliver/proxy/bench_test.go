package proxy_test

import (
	"encoding/base64"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"

	"hush/runner/deliver"
	"hush/runner/deliver/httpkey"
	"hush/runner/proc"
)

func BenchmarkStart(b *testing.B) {
	standIn, _ := httpkey.Plan(key("KEY", value, shopHost), deliver.Offer{})
	for b.Loop() {
		guard := proc.NewGuard()
		run := deliver.NewRun(map[string]string{}, guard)
		if err := standIn.Start(run); err != nil {
			b.Fatal(err)
		}
		_, _ = run.End()
		_ = guard.Release()
	}
}

func BenchmarkRequest(b *testing.B) { compare(b, []byte(`{"ok": true}`), 1) }

func BenchmarkLargeReply(b *testing.B) {
	random := make([]byte, 768<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	compare(b, base64.StdEncoding.AppendEncode(nil, random), 64)
}

// compare fetches a body over a kept connection, with and without the proxy.
// The client, the proxy and the server share the process and its cores.
func compare(b *testing.B, piece []byte, pieces int) {
	w := newWorld(b, func(out http.ResponseWriter, _ *http.Request) {
		for range pieces {
			_, _ = out.Write(piece)
		}
	})
	fetch := func(client *http.Client) func(*testing.B) {
		return func(b *testing.B) {
			b.SetBytes(int64(len(piece) * pieces))
			b.ReportAllocs()
			for b.Loop() {
				response, err := client.Do(w.request(w.At("localhost")))
				if err != nil || must(io.Copy(io.Discard, response.Body)) != int64(len(piece)*pieces) {
					b.Fatal("the reply is not whole: ", err)
				}
				response.Body.Close()
			}
		}
	}
	b.Run("direct", fetch(&http.Client{Transport: &http.Transport{TLSClientConfig: w.Trust()}}))
	b.Run("proxied", fetch(w.Client))
}
