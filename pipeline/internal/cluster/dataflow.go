package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/gcpopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow/dataflowlib"
	df "google.golang.org/api/dataflow/v1b3"

	"github.com/corpuspack/corpuspack/transforms"
)

var (
	inGCS        = regexp.MustCompile(`^gs://[^/]+`)
	dataflowName = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
)

// checkDataflow wants the flags themselves. For a missing one, Beam would search for credentials or run gcloud.
func checkDataflow() error {
	var labels map[string]string
	switch staging, temp := flagValue("staging_location"), flagValue("temp_location"); {
	case flagValue("dry_run") == "true":
		return errors.New("--dry_run is Beam's, and is not offline; use --dry-run")
	case *gcpopts.Project == "":
		return errors.New("--runner dataflow needs a Google Cloud project; give its id as --project")
	case *gcpopts.Region == "":
		return errors.New("--runner dataflow needs a region; give --region, such as us-central1")
	case !inGCS.MatchString(staging):
		return errors.New("--runner dataflow needs a place for the worker binary; give --staging_location gs://BUCKET/FOLDER")
	case temp != "" && !inGCS.MatchString(temp):
		return fmt.Errorf("--temp_location %q is not in Google Cloud Storage; give gs://BUCKET/FOLDER, or leave it out", temp)
	case environment(Dataflow) != docker:
		return errors.New("Dataflow's workers are always containers; leave out --environment_type") //nolint:staticcheck // Dataflow is a name
	case !dataflowName.MatchString(jobName()):
		return fmt.Errorf("--job_name %q will not do for Dataflow; use small letters, digits and hyphens, and start with a letter", jobName())
	case json.Unmarshal([]byte(cmp.Or(flagValue("labels"), "{}")), &labels) != nil:
		return errors.New(`the job's labels are not a JSON object of strings; give them as in {"team": "search"}`)
	}
	return nil
}

// jobName is unique, since Dataflow allows one running job of a name.
func jobName() string {
	if *jobopts.JobName != "" {
		return *jobopts.JobName
	}
	return strings.Replace(time.Now().UTC().Format("corpuspack-20060102-150405.000000"), ".", "-", 1)
}

type dataflowJob struct {
	jobs                *df.ProjectsLocationsJobsService
	project, region, id string
}

// during gives one of Beam's flags a value until restore is called.
func during[T any](setting *T, value T) (restore func()) {
	before := *setting
	*setting = value
	return func() { *setting = before }
}

func connectToDataflow(ctx context.Context) (*df.ProjectsLocationsJobsService, error) {
	service, err := dataflowlib.NewClient(context.WithoutCancel(ctx), flagValue("dataflow_endpoint"))
	if err != nil {
		return nil, fmt.Errorf("there are no credentials for Dataflow (%w); run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS", err)
	}
	return service.Projects.Locations.Jobs, nil
}

// CheckNameIsFree fails if Dataflow is running a job of the name that was given. Beam would take that job for this one.
func CheckNameIsFree(ctx context.Context, runner string) error {
	if runner != Dataflow || *jobopts.JobName == "" {
		return nil
	}
	jobs, err := connectToDataflow(ctx)
	if err != nil {
		return err
	}
	running, err := jobs.List(*gcpopts.Project, *gcpopts.Region).Filter("ACTIVE").Name(*jobopts.JobName).Context(ctx).Do()
	if err != nil {
		return fmt.Errorf("the project's jobs cannot be listed (%s); check --project and its permissions", gist(err.Error()))
	}
	for _, other := range running.Jobs {
		if other.Name == *jobopts.JobName {
			_, howToCancel := (&dataflowJob{jobs, *gcpopts.Project, *gcpopts.Region, other.Id}).describe()
			return fmt.Errorf("a job named %s is running; wait for it, give another --job_name, or %s", other.Name, howToCancel)
		}
	}
	return nil
}

func submitToDataflow(ctx context.Context, p *beam.Pipeline) (job, error) {
	binary, _, err := workerBinary(Dataflow)
	if err != nil {
		return nil, err
	}
	jobs, err := connectToDataflow(ctx)
	if err != nil {
		return nil, err
	}
	defer during(jobopts.WorkerBinary, binary)()
	defer during(jobopts.JobName, jobName())()
	defer during(jobopts.Async, true)()
	result, err := dataflow.Execute(ctx, p)
	if err != nil {
		return nil, fmt.Errorf("the job could not be staged, or Dataflow has not taken it (%s); check the project, its permissions and --staging_location", gist(err.Error()))
	}
	return &dataflowJob{jobs, *gcpopts.Project, *gcpopts.Region, result.JobID()}, nil
}

// maxUnanswered is how many polls in a row may fail before a job is left to itself.
const maxUnanswered = 30

func (j *dataflowJob) wait(ctx context.Context) error {
	unanswered := 0
	for interval := firstPoll; ; interval = nextPoll(interval) {
		limited, release := context.WithTimeout(ctx, timeToAnswer)
		answer, err := j.jobs.Get(j.project, j.region, j.id).Context(limited).Do()
		release()
		unanswered++
		if err == nil {
			unanswered = 0
			switch answer.CurrentState {
			case "JOB_STATE_DONE":
				return nil
			case "JOB_STATE_CANCELLED", "JOB_STATE_DRAINED", "JOB_STATE_UPDATED":
				return errCancelled
			case "JOB_STATE_FAILED":
				return &Failure{id: j.id, Report: j.errors(ctx)}
			}
		} else if unanswered == maxUnanswered || ctx.Err() != nil {
			return lostTouch(j, err)
		}
		time.Sleep(interval)
	}
}

// errors returns the job's messages of that level, oldest first.
func (j *dataflowJob) errors(ctx context.Context) string {
	ctx, release := context.WithTimeout(ctx, timeToAnswer)
	defer release()
	var texts []string
	// If a later page cannot be read, the messages so far are still the best account.
	_ = j.jobs.Messages.List(j.project, j.region, j.id).MinimumImportance("JOB_MESSAGE_ERROR").Pages(ctx, func(page *df.ListJobMessagesResponse) error {
		for _, message := range page.JobMessages {
			texts = append(texts, message.MessageText)
		}
		return nil
	})
	if len(texts) == 0 {
		texts = append(texts, "Dataflow has not said why")
	}
	return strings.Join(texts, "\n")
}

// counters takes the tentative values, which include bundles that are under way, only where there are no others.
func (j *dataflowJob) counters(ctx context.Context) (Counters, error) {
	answer, err := j.jobs.GetMetrics(j.project, j.region, j.id).Context(ctx).Do()
	if err != nil {
		return nil, err
	}
	committed, tentative := Counters{}, Counters{}
	for _, metric := range answer.Metrics {
		value, isCount := metric.Scalar.(float64)
		switch {
		case !isCount || metric.Name == nil || metric.Name.Context["namespace"] != transforms.CounterNamespace:
		case metric.Name.Context["tentative"] == "true":
			tentative[metric.Name.Name] += int64(value)
		default:
			committed[metric.Name.Name] += int64(value)
		}
	}
	for name, value := range tentative {
		committed[name] = cmp.Or(committed[name], value)
	}
	return committed, nil
}

func (j *dataflowJob) cancel(ctx context.Context) error {
	_, err := j.jobs.Update(j.project, j.region, j.id, &df.Job{RequestedState: "JOB_STATE_CANCELLED"}).Context(ctx).Do()
	return err
}

func (j *dataflowJob) describe() (id, howToCancel string) {
	return j.id, fmt.Sprintf("to cancel it, run: gcloud dataflow jobs cancel %s --project %s --region %s", j.id, j.project, j.region)
}

func (*dataflowJob) close() {}
