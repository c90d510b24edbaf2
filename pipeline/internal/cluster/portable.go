package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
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
		var given struct{ Command string }
		if json.Unmarshal([]byte(config), &given) != nil || given.Command == "" {
			return errors.New(`--environment_config has no command; give JSON such as {"command": "/opt/bin/runpipeline"}`)
		}
		// Prism would wait for ever for a worker that has not started.
		if _, err := exec.LookPath(given.Command); err != nil && *jobopts.Endpoint == "" {
			return fmt.Errorf("--environment_config: %s is not a program here; check the path", given.Command)
		}
	}
	return nil
}

// ownPrism is started once, since it cannot be stopped.
var ownPrism = sync.OnceValues(func() (jobpb.JobServiceClient, error) {
	return prism.CreateJobServer(context.Background(), prism.Options{})
})

// A portableJob is at a job server: Flink's, or Prism.
type portableJob struct {
	runner  string
	server  jobpb.JobServiceClient
	model   *pipepb.Pipeline
	name    string
	id      string
	closers []func()
}

func submitToJobServer(ctx context.Context, runner string, p *beam.Pipeline) (job, error) {
	j := &portableJob{runner: runner, name: jobName()}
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
		command, _ := json.Marshal(map[string]string{"command": self}) // it is only text
		return graphx.URNEnvProcess, cmp.Or(*jobopts.EnvironmentConfig, string(command)), err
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
	options := &runnerlib.JobOptions{Name: j.name, Experiments: jobopts.GetExperiments(), RetainDocker: *jobopts.RetainDockerContainers, Parallelism: *jobopts.Parallelism}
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

func (j *portableJob) wait(ctx context.Context) error {
	for {
		// It returns nil for a job that was cancelled, and an error for a broken connection too.
		// The limit is for a stream that stays open after the job has ended.
		limited, release := context.WithTimeout(ctx, time.Minute)
		failure := runnerlib.WaitForCompletion(limited, j.server, j.id)
		release()
		answer, err := j.server.GetState(ctx, &jobpb.GetJobStateRequest{JobId: j.id})
		switch state := answer.GetState(); {
		case err != nil:
			return lostTouch(j, err)
		case state == jobpb.JobState_DONE:
			return nil
		case state == jobpb.JobState_CANCELLED || state == jobpb.JobState_DRAINED || state == jobpb.JobState_UPDATED:
			return errCancelled
		case state == jobpb.JobState_FAILED:
			return &Failure{j.id, fmt.Sprint(failure)}
		}
		time.Sleep(firstPoll)
	}
}

func (j *portableJob) counters(ctx context.Context) (Counters, error) {
	answer, err := j.server.GetJobMetrics(ctx, &jobpb.GetJobMetricsRequest{JobId: j.id})
	if err != nil {
		return nil, err
	}
	return countersOf(*metricsx.FromMonitoringInfos(j.model, answer.GetMetrics().GetAttempted(), answer.GetMetrics().GetCommitted())), nil
}

func (j *portableJob) cancel(ctx context.Context) error {
	_, err := j.server.Cancel(ctx, &jobpb.CancelJobRequest{JobId: j.id})
	return err
}

func (j *portableJob) describe() (id, howToCancel string) {
	switch {
	case j.runner == Flink:
		return j.id, fmt.Sprintf("to cancel it, find %s in Flink's web interface or with flink list", j.name)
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
