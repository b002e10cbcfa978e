package aws

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hush/runner/deliver/delivertest"
	"hush/runner/deliver/proxy/proxytest"
)

// startS3 starts SeaweedFS on loopback with the real pair as its only login, and returns its URL.
func startS3(t *testing.T) string {
	weed, err := exec.LookPath("weed")
	if err != nil {
		t.Skip("weed (SeaweedFS) is not installed")
	}
	dir := t.TempDir()
	config := fmt.Sprintf(`{"identities": [{"name": "app", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`, realID, realSecret)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=16",
		"-master.telemetry=false",
	}
	var endpoint string
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc", "s3.port"} {
		port := delivertest.FreePort(t)
		endpoint = "http://127.0.0.1:" + port
		args = append(args, "-"+flag+"="+port)
		// It makes a socket there for each port, whatever TMPDIR says.
		t.Cleanup(func() {
			_ = os.Remove("/tmp/seaweedfs-" + strings.Replace(strings.Replace(flag, ".port", "", 1), ".", "-", 1) + "-" + port + ".sock")
		})
	}
	log := must(os.Create(filepath.Join(dir, "log")))
	defer log.Close()
	server := exec.CommandContext(t.Context(), weed, args...)
	server.Dir, server.Stderr = dir, log
	server.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1"} // one volume at a time, not seven
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	direct := &http.Client{Transport: &http.Transport{}}
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp); time.Sleep(100 * time.Millisecond) {
		if reply, err := direct.Get(endpoint + "/status"); err == nil {
			reply.Body.Close()
			if reply.StatusCode == http.StatusOK {
				return endpoint
			}
		}
	}
	t.Fatalf("SeaweedFS did not start:\n%s", must(os.ReadFile(log.Name())))
	return ""
}

// NODE_PATH finds the SDK. Only one request stores data, because SeaweedFS 4.18
// stalls for its first 15 seconds once it has a volume.
func TestTheJavaScriptSDKAgainstSeaweedFS(t *testing.T) {
	w := proxytest.New(t, nil)
	if _, err := w.Shell(`node -e 'require.resolve("@aws-sdk/client-s3")'`); err != nil {
		t.Skip("the AWS SDK for JavaScript is not installed")
	}
	endpoint := startS3(t)
	values := delivertest.Values(map[string]string{"AWS_ACCESS_KEY_ID": realID, "AWS_ENDPOINT_URL": endpoint, "AWS_SECRET_ACCESS_KEY": realSecret})
	w.Start(Plan, values[2], values)
	w.Setenv("AWS_ENDPOINT_URL", endpoint)
	w.Setenv("AWS_REGION", "us-east-1")
	w.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	output, err := w.Shell(`node --no-warnings -e '(async () => {
		const s3 = require("@aws-sdk/client-s3"), sts = require("@aws-sdk/client-sts")
		const client = new s3.S3({forcePathStyle: true}), Bucket = "shop", data = require("crypto").randomBytes(6 << 20)
		await client.createBucket({Bucket})
		await client.putObject({Bucket, Key: "empty", Body: ""})
		const upload = {Bucket, Key: "a b+ü/streamed"}, Body = stream.Readable.from([data.subarray(0, 1 << 20), data.subarray(1 << 20)])
		upload.UploadId = (await client.createMultipartUpload(upload)).UploadId
		const {ETag} = await client.uploadPart({...upload, PartNumber: 1, Body, ContentLength: data.length})
		await client.completeMultipartUpload({...upload, MultipartUpload: {Parts: [{PartNumber: 1, ETag}]}})
		for (const {Key} of (await client.listObjectsV2({Bucket})).Contents) {
			const got = await client.getObject({Bucket, Key})
			console.log(Key, got.ContentLength, data.equals(await got.Body.transformToByteArray()))
		}
		await new sts.STS().getSessionToken({}).catch(error => console.log(error.name, error.message))
	})()'`)
	want := "a b+ü/streamed 6291456 true\nempty 0 false\nAccessDenied hush: GetSessionToken issues a credential"
	if err != nil || !strings.Contains(output, want) {
		t.Errorf("%v: %s\n%s", err, output, w.Notes())
	}
}
