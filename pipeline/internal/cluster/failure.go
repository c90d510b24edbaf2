package cluster

import (
	"fmt"
	"regexp"
	"strings"
)

// A Failure is a job that the runner has given up.
type Failure struct {
	id string
	// command is the program that the runner was to start for each worker, if it was given one.
	command string
	// Report is all that the runner has said, which may have a step's own error in it.
	Report string
}

// These match what Flink's job server says, which names neither the cause nor a remedy.
var (
	cannotRunCommand = regexp.MustCompile(`Cannot run program ".*?": error=\d+, (.*)`)
	workerEndedEarly = regexp.MustCompile(`Process died with exit code (\d+)`)
	workerLost       = regexp.MustCompile(`CANCELLED: client cancelled|Multiplexer hanging up`)
	poolIsShared     = regexp.MustCompile(`worker with ID ".*" already exists`)
	cancelledInFlink = regexp.MustCompile(`JobCancellationException`)
)

func (f *Failure) Error() string {
	if found := cannotRunCommand.FindStringSubmatch(f.Report); found != nil {
		return fmt.Sprintf(`the job %s has failed, since a machine of the cluster cannot run %s (%s); put the program at that path on every machine, or give its path there as --environment_config '{"command": "PATH"}'`, f.id, f.command, found[1])
	}
	if found := workerEndedEarly.FindStringSubmatch(f.Report); found != nil && f.command != "" {
		return fmt.Sprintf("the job %s has failed, since the worker %s ended with status %s before it had connected; check that it is this program, built for the cluster's machines", f.id, f.command, found[1])
	}
	if poolIsShared.MatchString(f.Report) {
		return fmt.Sprintf("the job %s has failed, since two TaskManagers have asked one pool for workers; give each a pool of its own at the address of --environment_config, such as localhost:50000", f.id)
	}
	if workerLost.MatchString(f.Report) {
		return fmt.Sprintf("the job %s has failed, since a worker was killed or has crashed, perhaps for lack of memory; see the logs of its machine, and run the same command to go on from there", f.id)
	}
	return fmt.Sprintf("the job %s has failed (%s); see the runner's logs, and run the same command to go on from there", f.id, gist(f.Report))
}

// stackFrames matches the lines of a Java stack trace that are not causes.
var stackFrames = regexp.MustCompile(`(?m)\n\t.*$`)

// gist returns the last line of a chain of causes, from Go or from Java.
func gist(report string) string {
	report = strings.TrimSpace(report)
	if strings.Contains(report, "\n\tat ") {
		report = stackFrames.ReplaceAllString(report, "")
	}
	last := strings.TrimSpace(report[strings.LastIndexByte(report, '\n')+1:])
	return fmt.Sprintf("%.300s", strings.TrimPrefix(last, "Caused by: "))
}
