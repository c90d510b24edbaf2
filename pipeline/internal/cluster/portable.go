package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/metricsx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	pipepb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/pipeline_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const dialLimit = 5 * time.Second

func checkPortable(runner string) error {
	switch env, config := environment(runner), *jobopts.EnvironmentConfig; {
	case runner == Flink && *jobopts.Endpoint == "":
		return errors.New("--runner flink needs Beam's job server for Flink; start one, and give its HOST:PORT as --endpoint")
	case strings.Contains(*jobopts.Endpoint, "://"):
		return fmt.Errorf("--endpoint %q is a URL; give the job server's HOST:PORT, such as localhost:8099", *jobopts.Endpoint)
	case env == external && config == "":
		return errors.New("--environment_type EXTERNAL needs a worker pool; give its HOST:PORT as --environment_config")
	case env == process && config == "" && !servesAsWorker.Load():
		return errors.New("this program cannot start as a worker by itself; call pipeline.ServeIfWorker first in main, or give --environment_config")
	case env == process && config != "":
		command := commandIn(config)
		if command == "" {
			return errors.New(`--environment_config has no command; give JSON such as {"command": "/opt/bin/runpipeline"}`)
		}
		// Prism would wait for ever for a worker that has not started.
		if _, err := exec.LookPath(command); err != nil && *jobopts.Endpoint == "" {
			return fmt.Errorf("--environment_config: %s is not a program here; check the path", command)
		}
	}
	return nil
}

// commandIn returns the program in the configuration of PROCESS workers, or "" if it has none.
func commandIn(config string) string {
	var given struct{ Command string }
	if json.Unmarshal([]byte(config), &given) != nil {
		return ""
	}
	return given.Command
}

// ownPrism is started once, since it cannot be stopped.
var ownPrism = sync.OnceValues(func() (jobpb.JobServiceClient, error) {
	return prism.CreateJobServer(context.Background(), prism.Options{})
})

// A portableJob is at a job server: Flink's, or Prism.
type portableJob struct {
	runner    string
	flinkREST string
	command   string // of PROCESS workers
	server    jobpb.JobServiceClient
	model     *pipepb.Pipeline
	id        string
	closers   []func()
}

func submitToJobServer(ctx context.Context, p *beam.Pipeline, s Submission) (job, error) {
	j := &portableJob{runner: s.Runner, flinkREST: s.FlinkREST}
	err := j.connect(ctx)
	if err == nil {
		err = j.translate(ctx, p)
	}
	if err == nil {
		err = j.submit(ctx)
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *portableJob) connect(ctx context.Context) (err error) {
	if *jobopts.Endpoint == "" {
		j.server, err = ownPrism()
		return err
	}
	connection, err := grpcx.Dial(ctx, *jobopts.Endpoint, dialLimit)
	if err != nil {
		return fmt.Errorf("no job server answers at %s; start it, or check --endpoint", *jobopts.Endpoint)
	}
	j.server = jobpb.NewJobServiceClient(connection)
	j.closers = append(j.closers, func() { _ = connection.Close() })
	return nil
}

func (j *portableJob) translate(ctx context.Context, p *beam.Pipeline) error {
	urn, config, err := j.prepareWorkers(ctx)
	if err != nil {
		return err
	}
	env, err := graphx.CreateEnvironment(ctx, urn, func(context.Context) string { return config })
	if err != nil {
		return err
	}
	edges, _, err := p.Build()
	if err == nil {
		j.model, err = graphx.Marshal(edges, &graphx.Options{Environment: env, PipelineResourceHints: jobopts.GetPipelineResourceHints()})
	}
	return err
}

func (j *portableJob) prepareWorkers(ctx context.Context) (urn, config string, err error) {
	switch environment(j.runner) {
	case loopback:
		// They must outlast ctx, or the runner would fail the job and not cancel it.
		ctx = context.WithoutCancel(ctx)
		pool, err := extworker.StartLoopback(ctx, 0)
		if err != nil {
			return "", "", err
		}
		j.closers = append(j.closers, func() { _ = pool.Stop(ctx) })
		return graphx.URNEnvExternal, pool.EnvironmentConfig(ctx), nil
	case process:
		self, err := os.Executable()
		own, _ := json.Marshal(map[string]string{"command": self}) // it is only text
		config = cmp.Or(*jobopts.EnvironmentConfig, string(own))
		j.command = commandIn(config)
		return graphx.URNEnvProcess, config, err
	default:
		return jobopts.GetEnvironmentUrn(ctx), jobopts.GetEnvironmentConfig(ctx), nil
	}
}

func (j *portableJob) submit(ctx context.Context) error {
	binary, _, err := workerBinary(j.runner)
	binary = cmp.Or(binary, os.DevNull) // something has to be staged
	if err = cmp.Or(err, runnerlib.UpdateGoEnvironmentWorker(binary, j.model)); err != nil {
		return err
	}
	options := &runnerlib.JobOptions{Name: cmp.Or(*jobopts.JobName, "corpuspack"), Experiments: jobopts.GetExperiments(), RetainDocker: *jobopts.RetainDockerContainers, Parallelism: *jobopts.Parallelism}
	prepared, artifacts, token, err := runnerlib.Prepare(ctx, j.server, j.model, options)
	if err == nil {
		token, err = runnerlib.Stage(ctx, prepared, artifacts, binary, token)
	}
	if err = cmp.Or(ctx.Err(), err); err == nil {
		j.id, err = runnerlib.Submit(context.WithoutCancel(ctx), j.server, prepared, token) // without its id, it could not be cancelled
	}
	if err != nil {
		return fmt.Errorf("the job server has not taken the job (%s); check that it is Beam's, of this SDK's version, and that its artifact port can be reached", gist(err.Error()))
	}
	return nil
}

const (
	statePollInterval = 500 * time.Millisecond
	// maxSilence is how long a job server may fail to answer before the job is given up.
	maxSilence = time.Minute
)

// wait polls the job's state, since Prism's stream of messages may stay open after a job has ended.
func (j *portableJob) wait(ctx context.Context) error {
	messages := followMessages(ctx, j.server, j.id)
	streamEnded := messages.done
	for answered := time.Now(); ; {
		switch state, err := j.state(ctx); {
		case err != nil && (!isTransient(err) || time.Since(answered) > maxSilence):
			return lostTouch(j, fmt.Errorf("the job server cannot tell: %s", status.Convert(err).Message()))
		case err != nil:
		case state == jobpb.JobState_DONE:
			return nil
		case state == jobpb.JobState_FAILED || messages.showsUnrecordedFailure():
			return j.failure(messages.report())
		case hasEnded(state):
			return errCancelled
		default:
			answered = time.Now()
		}
		select {
		case <-time.After(statePollInterval):
		case <-streamEnded:
			streamEnded = nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (j *portableJob) state(ctx context.Context) (jobpb.JobState_Enum, error) {
	ctx, release := context.WithTimeout(ctx, timeToAnswer)
	defer release()
	answer, err := j.server.GetState(ctx, &jobpb.GetJobStateRequest{JobId: j.id})
	return answer.GetState(), err
}

// isTransient reports whether an error is that of a connection, which may come back.
func isTransient(err error) bool {
	return status.Code(err) == codes.Unavailable || status.Code(err) == codes.DeadlineExceeded
}

func hasEnded(state jobpb.JobState_Enum) bool {
	return slices.Contains([]jobpb.JobState_Enum{jobpb.JobState_DONE, jobpb.JobState_FAILED, jobpb.JobState_CANCELLED, jobpb.JobState_DRAINED, jobpb.JobState_UPDATED}, state)
}

func (j *portableJob) failure(report string) error {
	if cancelledInFlink.MatchString(report) {
		return errCancelled
	}
	id, _ := j.describe()
	return &Failure{id: id, command: j.command, Report: report}
}

func (j *portableJob) counters(ctx context.Context) (Counters, error) {
	answer, err := j.server.GetJobMetrics(ctx, &jobpb.GetJobMetricsRequest{JobId: j.id})
	if err != nil {
		return nil, err
	}
	return countersOf(*metricsx.FromMonitoringInfos(j.model, answer.GetMetrics().GetAttempted(), answer.GetMetrics().GetCommitted())), nil
}

// cancel goes to Flink itself if it can. Flink's job server marks a job as cancelled without telling Flink.
func (j *portableJob) cancel(ctx context.Context) error {
	if j.flinkREST != "" {
		return cancelInFlink(ctx, j.flinkREST, flinkName(j.id), func() bool {
			state, _ := j.state(ctx)
			return hasEnded(state)
		})
	}
	_, err := j.server.Cancel(ctx, &jobpb.CancelJobRequest{JobId: j.id})
	if err == nil && j.runner == Flink {
		return errCannotCancel
	}
	return err
}

func (j *portableJob) describe() (id, howToCancel string) {
	switch {
	case j.runner == Flink:
		return flinkName(j.id), "to cancel it, find that name in Flink's web interface or with flink list"
	case *jobopts.Endpoint != "":
		return j.id, "to cancel it, use Prism's web interface, or stop that server"
	default:
		return j.id, "" // it ends with this process
	}
}

func (j *portableJob) close() {
	for _, release := range j.closers {
		release()
	}
}
