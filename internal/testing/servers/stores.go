//go:build cluster

package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// A Store is a real server, SeaweedFS or fake-gcs-server, behind a proxy that can make it fail.
type Store struct {
	Scheme string
	*proxy
	makeBucket func(ctx context.Context, name string) error
}

const (
	s3Address, s3Proxy   = "127.0.0.1:8333", "127.0.0.1:8334"
	gcsAddress, gcsProxy = "127.0.0.1:4443", "127.0.0.1:4444"
	identities           = `{"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test"}], "actions": ["Admin", "Read", "Write", "List"]}, {"name": "anonymous", "actions": ["Read", "List"]}]}`
)

// clientSettings keep the clients from looking anywhere else for an endpoint or credentials.
var clientSettings = map[string]string{
	"AWS_ENDPOINT_URL": "http://" + s3Proxy, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
	"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	"STORAGE_EMULATOR_HOST": gcsProxy, "GOOGLE_CLOUD_UNIVERSE_DOMAIN": "googleapis.com",
}

var stores = sync.OnceValues(func() (_ []*Store, err error) {
	for name, value := range clientSettings {
		err = errors.Join(err, os.Setenv(name, value))
	}
	folder := filepath.Join(os.TempDir(), "weed") // .ci/loopback-only gives each test binary its own
	err = errors.Join(err, os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "identities.json"), []byte(identities), 0o600),
		startWithOwnTmp(folder, "weed", "server", "-ip=127.0.0.1", "-dir=/tmp", "-volume.max=500", "-master.volumeSizeLimitMB=256", "-master.peers=none", "-s3", "-s3.config=/tmp/identities.json"),
		start("fake-gcs-server", "-scheme=http", "-host=127.0.0.1", "-port=4443", "-backend=memory", "-external-url=http://"+gcsProxy, "-public-host="+gcsProxy))
	all := []*Store{{Scheme: "s3", makeBucket: makeS3Bucket}, {Scheme: "gs", makeBucket: makeGCSBucket}}
	if err == nil {
		all[0].proxy, err = startProxy(s3Proxy, s3Address)
	}
	if err == nil {
		all[1].proxy, err = startProxy(gcsProxy, gcsAddress)
	}
	return all, err
})

// start leaves it to .ci/loopback-only to end the server.
func start(name string, args ...string) error { return exec.Command(name, args...).Start() }

// startWithOwnTmp starts a server that sees a folder as /tmp. The parts of SeaweedFS talk through sockets with fixed
// names in /tmp, which a network namespace does not separate, so two servers would otherwise reach each other's parts.
func startWithOwnTmp(folder, name string, args ...string) error {
	path, err := exec.LookPath(name)
	if err != nil {
		return err
	}
	// The shell enters the program's folder first, since that may be in the /tmp that the mount hides.
	const script = `cd "$1" && mount --bind "$2" /tmp && shift 2 && TMPDIR=/tmp exec "$@"`
	return start("unshare", append([]string{"--mount", "sh", "-c", script, "sh", filepath.Dir(path), folder, "./" + name}, args...)...)
}

func makeS3Bucket(ctx context.Context, name string) error {
	settings, err := config.LoadDefaultConfig(ctx)
	if err == nil {
		_, err = s3.NewFromConfig(settings).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name})
	}
	return err
}

func makeGCSBucket(_ context.Context, name string) error {
	answer, err := http.Post("http://"+gcsAddress+"/storage/v1/b", "application/json", strings.NewReader(`{"name": "`+name+`"}`))
	if err != nil {
		return err
	}
	return answer.Body.Close()
}

// Stores returns S3 and Google's store, and points the clients of this process and its children at them.
func Stores(t *testing.T) []*Store {
	t.Helper()
	RequireIsolation(t)
	all, err := stores()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// EachStore runs a test for each, with the path of a new bucket.
func EachStore(t *testing.T, test func(t *testing.T, s *Store, bucket string)) {
	for _, s := range Stores(t) {
		t.Run(s.Scheme, func(t *testing.T) { test(t, s, s.NewBucket(t)) })
	}
}

var buckets atomic.Int64

// NewBucket returns the path of one.
func (s *Store) NewBucket(t *testing.T) string {
	t.Helper()
	name := fmt.Sprint("bucket-", buckets.Add(1))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := s.makeBucket(t.Context(), name); err == nil {
			return s.Scheme + "://" + name
		} else if time.Now().After(deadline) {
			t.Fatalf("the server has not started: %v", err)
		}
	}
}

// WithAccess returns a path with a way of access, such as anonymous, before its bucket.
func WithAccess(path, access string) string { return strings.Replace(path, "://", "://"+access+"@", 1) }

// RequesterPays returns the way of access that accepts a bucket's charges.
func (s *Store) RequesterPays() string {
	if s.Scheme == "gs" {
		return "requester-pays:my-project"
	}
	return "requester-pays"
}

// IsPaidFor reports whether a request accepts the charges, as those made with [Store.RequesterPays] must.
func IsPaidFor(r *http.Request) bool {
	isSigned := strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
	return r.Header.Get("X-Amz-Request-Payer") == "requester" && isSigned || r.Header.Get("X-Goog-User-Project") == "my-project"
}

// Put makes an object.
func Put(t *testing.T, path, contents string) {
	t.Helper()
	if err := storage.Commit(t.Context(), path, func(w io.Writer) error {
		_, err := io.WriteString(w, contents)
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

// Upload copies a local file or folder into a remote folder, and returns its path there.
func Upload(t *testing.T, local, remote string) string {
	t.Helper()
	files := os.DirFS(filepath.Dir(local))
	if err := fs.WalkDir(files, filepath.Base(local), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		Put(t, storage.Join(remote, name), string(data))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return storage.Join(remote, filepath.Base(local))
}
