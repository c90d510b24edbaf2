//go:build cluster

package main

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	df "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/protobuf/proto"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/internal/testing/servers"
)

// A mockDataflow answers as the service's API does. What it does with a job is up to the test.
type mockDataflow struct {
	flags    []string
	requests atomic.Int64
	jobs     chan *df.Job
	state    atomic.Value
	// stalls leaves the next request for the job's state without an answer.
	stalls atomic.Bool
}

func newMockDataflow(t *testing.T, bucket string) *mockDataflow {
	t.Helper()
	const jobs = "/v1b3/projects/corpora/locations/europe-west1/jobs"
	m, routes := &mockDataflow{jobs: make(chan *df.Job, 1)}, http.NewServeMux()
	m.state.Store("JOB_STATE_RUNNING")
	for pattern, answer := range map[string]func(*df.Job) string{
		"GET " + jobs:                   func(*df.Job) string { return `{"jobs": [{"id": "two", "name": "taken"}]}` },
		"POST /token":                   func(*df.Job) string { return `{"access_token": "dummy", "token_type": "Bearer", "expires_in": 3600}` },
		"POST " + jobs:                  func(job *df.Job) string { m.jobs <- job; return `{"id": "one"}` },
		"GET " + jobs + "/one":          func(*df.Job) string { return fmt.Sprintf(`{"currentState": %q}`, m.state.Load()) },
		"PUT " + jobs + "/one":          func(job *df.Job) string { m.state.Store(job.RequestedState); return "{}" },
		"GET " + jobs + "/one/messages": func(*df.Job) string { return `{"jobMessages": [{"messageText": "Quota exceeded."}]}` },
		"GET " + jobs + "/one/metrics": func(*df.Job) string {
			return `{"metrics": [{"name": {"name": "tokens", "context": {"namespace": "corpuspack"}}, "scalar": 1234567}]}`
		},
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var job df.Job
			_ = json.NewDecoder(r.Body).Decode(&job) // most requests have none
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, answer(&job))
		})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		if r.Method == http.MethodGet && r.URL.Path == jobs+"/one" && m.stalls.CompareAndSwap(true, false) {
			<-r.Context().Done()
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	useDummyAccount(t, server.URL+"/token")
	m.flags = []string{"--runner=dataflow", "--dataflow_endpoint=" + server.URL, "--project=corpora", "--region=europe-west1", "--staging_location=" + bucket + "/staging"}
	return m
}

func useDummyAccount(t *testing.T, tokenURL string) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	account, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "dummy@example.invalid", "token_uri": tokenURL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	path := filepath.Join(t.TempDir(), "account.json")
	if err := os.WriteFile(path, account, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
}

// staged fetches what a job names, as the service would.
func staged(t *testing.T, job *df.Job) (model *pipepb.Pipeline, binary []byte) {
	t.Helper()
	var options struct{ Options struct{ PipelineURL string } }
	model, err := &pipepb.Pipeline{}, json.Unmarshal(job.Environment.SdkPipelineOptions, &options)
	encoded, modelErr := storage.ReadFile(t.Context(), options.Options.PipelineURL)
	binary, binaryErr := storage.ReadFile(t.Context(), job.Environment.WorkerPools[0].Packages[0].Location)
	if err := errors.Join(err, modelErr, binaryErr, proto.Unmarshal(encoded, model)); err != nil {
		t.Fatal(err)
	}
	return model, binary
}

// runStaged gives the staged graph to Prism, with the staged binary as its worker.
func runStaged(t *testing.T, model *pipepb.Pipeline, binary []byte, server jobpb.JobServiceClient) {
	t.Helper()
	worker := filepath.Join(t.TempDir(), "runpipeline") // by any other name, it runs the tests
	err := os.WriteFile(worker, binary, 0o700)
	for _, env := range model.Components.Environments {
		env.Urn, env.Dependencies = graphx.URNEnvProcess, nil
		env.Payload, _ = proto.Marshal(&pipepb.ProcessPayload{Command: worker})
	}
	prepared, _, token, prepareErr := runnerlib.Prepare(t.Context(), server, model, &runnerlib.JobOptions{Name: "staged"})
	id, submitErr := runnerlib.Submit(t.Context(), server, prepared, token)
	if err := errors.Join(err, prepareErr, submitErr, runnerlib.WaitForCompletion(t.Context(), server, id)); err != nil {
		t.Fatalf("%.2000v", err)
	}
}

func TestClusterSubmitsToDataflow(t *testing.T) {
	job, bucket := newTestJob(t, "docbin"), servers.Stores(t)[1].NewBucket(t)
	mock := newMockDataflow(t, bucket)
	args, out := job.in(t, bucket, append(mock.flags, "--max_num_workers=40", `--job-labels={"team": "search"}`, "--job_name=may", "--verbose")...)
	command, messages := startCommand(t, args...)

	submitted := await(t, command, mock.jobs)
	pool := submitted.Environment.WorkerPools[0]
	if submitted.Name != "may" || submitted.Type != "JOB_TYPE_BATCH" || submitted.Labels["team"] != "search" || pool.AutoscalingSettings.MaxNumWorkers != 40 {
		t.Errorf("the job is %+v, with the pool %+v", submitted, pool)
	}
	model, binary := staged(t, submitted)
	path, _ := exec.LookPath("runpipeline")
	if own, err := os.ReadFile(path); err != nil || !bytes.Equal(binary, own) {
		t.Errorf("the staged binary is not the command: %v", err)
	}
	for _, name := range []string{"Read", "Tokenize", "AttachVectors", "Encode", "Write", "CollectShards"} {
		if !strings.Contains(model.String(), `"corpuspack.`+name+`"`) {
			t.Errorf("the graph has no %s", name)
		}
	}

	runStaged(t, model, binary, jobServer(t))
	mock.state.Store("JOB_STATE_DONE")
	if err := command.Wait(); err != nil || !strings.Contains(messages.String(), "1,234,567") {
		t.Errorf("got %v, or no counter: %s", err, messages.Bytes()[max(messages.Len()-1500, 0):])
	}
	checkSameShards(t, out, job.want)
}

func TestClusterFollowsDataflowToAnyEnd(t *testing.T) {
	bucket := servers.Stores(t)[1].NewBucket(t)
	servers.Put(t, bucket+"/a.txt", "text")
	mock := newMockDataflow(t, bucket)
	args := append(mock.flags, "--input", bucket+"/a.txt", "--output", bucket+"/out")

	command, messages := startCommand(t, args...)
	await(t, command, mock.jobs)
	_ = command.Process.Signal(os.Interrupt) // perhaps before it has the job's id
	if _ = command.Wait(); command.ProcessState.ExitCode() != exitInterrupted || mock.state.Load() != "JOB_STATE_CANCELLED" {
		t.Errorf("got %v, and the job is in %s: %s", command.ProcessState, mock.state.Load(), messages)
	}
	mock.state.Store("JOB_STATE_FAILED")
	mustFail(t, "has failed (Quota exceeded.)", args...)
	mustFail(t, "gcloud dataflow jobs cancel two", append(args, "--job_name=taken")...)
}

func TestClusterAsksDataflowAgainWhenThereIsNoAnswer(t *testing.T) {
	bucket := servers.Stores(t)[1].NewBucket(t)
	servers.Put(t, bucket+"/a.txt", "text")
	mock := newMockDataflow(t, bucket)
	mock.stalls.Store(true)
	mock.state.Store("JOB_STATE_FAILED")
	command, _ := startCommand(t, append(mock.flags, "--input", bucket+"/a.txt", "--output", bucket+"/out")...)
	await(t, command, mock.jobs)
	checkEnds(t, command, time.Now(), exitFailed, "has failed (Quota exceeded.)")
}

func TestClusterChecksDataflowsFlagsBeforeAnyRequest(t *testing.T) {
	s := servers.Stores(t)[1]
	bucket := s.NewBucket(t)
	mock := newMockDataflow(t, bucket)
	s.Traffic()
	for flag, want := range map[string]string{
		"--project=": "give its id as --project", "--region=": "give --region", "--staging_location=staging": "give --staging_location gs://",
		"--dry_run": "use --dry-run", "--input=local.txt": "cannot see it", "--worker_binary=main.go": "GOOS=linux GOARCH=amd64",
		"--machine_type=t2a-standard-4": "machines are arm64",
	} {
		mustFail(t, want, append(mock.flags, "--input", bucket+"/in", "--append", "--output", bucket+"/out", flag)...)
	}
	if requests, _ := s.Traffic(); requests+mock.requests.Load() > 0 {
		t.Errorf("%d requests went to the store, and %d to Dataflow", requests, mock.requests.Load())
	}
}
