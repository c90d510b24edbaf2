//go:build cluster

package servers

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Flink is Beam's job server with a real Flink behind it. Workers that it starts can reach the [Stores].
type Flink struct {
	Endpoint string // of the job server
	// REST is the address of Flink's API. An embedded Flink has it only while a job runs, and only the first of several jobs gets it.
	REST string
}

// flinkScript is the script that users run, so that the tests cover it.
func flinkScript() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), "scripts", "flink-job-server"), err
}

// startLogged starts a server, and waits until it has logged that it is ready. It leaves it to .ci/loopback-only to end it.
func startLogged(ready, name string, args ...string) error {
	log, err := os.CreateTemp("", "server-*.log")
	if err != nil {
		return err
	}
	server := exec.Command(name, args...)
	server.Stdout, server.Stderr = log, log
	// Compiling less makes these short jobs start sooner.
	server.Env = append(os.Environ(), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="+os.TempDir())
	if err := errors.Join(server.Start(), log.Close()); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		if err != nil || strings.Contains(string(text), ready) {
			return err
		}
		if len(ended) > 0 || time.Now().After(deadline) {
			return fmt.Errorf("%s has not started: %s", name, text[max(len(text)-3000, 0):])
		}
	}
}

func startJobServer(port string, flags ...string) error {
	script, err := flinkScript()
	if err != nil {
		return err
	}
	return startLogged("Job server now running", script, append([]string{"--job-port", port, "--artifact-port", "0", "--expansion-port", "0"}, flags...)...)
}

var embeddedFlink = sync.OnceValues(func() (Flink, error) {
	return Flink{Endpoint: "localhost:8199", REST: "localhost:8081"}, startJobServer("8199")
})

// sessionSettings give each TaskManager one slot, so that a job with a parallelism of 2 needs both.
const sessionSettings = `
jobmanager.rpc.address: localhost
rest.address: localhost
rest.port: 8281
jobmanager.memory.process.size: 1g
taskmanager.host: localhost
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.task.heap.size: 512m
taskmanager.memory.task.off-heap.size: 128m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.managed.size: 128m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
`

var flinkSession = sync.OnceValues(func() (Flink, error) {
	f := Flink{Endpoint: "localhost:8299", REST: "localhost:8281"}
	script, err := flinkScript()
	if err != nil {
		return f, err
	}
	jars, err := exec.Command(script, "--fetch").Output()
	settings := filepath.Join(os.TempDir(), "flink-session")
	if err := errors.Join(err, os.Mkdir(settings, 0o700), os.WriteFile(filepath.Join(settings, "config.yaml"), []byte(sessionSettings), 0o600)); err != nil {
		return f, err
	}
	startClass := func(ready, class string) error {
		return startLogged(ready, "java", "-cp", strings.TrimSpace(string(jars))+"/*", "org.apache.flink.runtime."+class, "--configDir", settings)
	}
	err = startClass("Rest endpoint listening", "entrypoint.StandaloneSessionClusterEntrypoint")
	for i := 0; i < 2 && err == nil; i++ {
		err = startClass("Successful registration at resource manager", "taskexecutor.TaskManagerRunner")
	}
	if err != nil {
		return f, err
	}
	return f, startJobServer("8299", "--flink-master", f.REST)
})

func mustStart(t *testing.T, start func() (Flink, error)) Flink {
	t.Helper()
	Stores(t) // first, since the workers inherit the clients' settings
	f, err := start()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// EmbeddedFlink returns a job server that starts a Flink in its own process for each job.
func EmbeddedFlink(t *testing.T) Flink {
	t.Helper()
	return mustStart(t, embeddedFlink)
}

// FlinkSession returns a job server for a standalone session with two TaskManagers.
func FlinkSession(t *testing.T) Flink {
	t.Helper()
	return mustStart(t, flinkSession)
}

// Ask decodes what Flink's REST API answers for a path.
func (f Flink) Ask(path string, answer any) error {
	response, err := http.Get("http://" + f.REST + path)
	if err != nil {
		return err
	}
	return errors.Join(json.NewDecoder(response.Body).Decode(answer), response.Body.Close())
}

// A FlinkJob is a job as Flink lists it.
type FlinkJob struct {
	ID    string `json:"jid"`
	Name  string `json:"name"`
	State string `json:"state"`
}

// Job returns the job of a name, or the zero value if Flink does not list one.
func (f Flink) Job(name string) FlinkJob {
	var overview struct{ Jobs []FlinkJob }
	_ = f.Ask("/jobs/overview", &overview) // an embedded Flink ends with its job
	for _, job := range overview.Jobs {
		if job.Name == name {
			return job
		}
	}
	return FlinkJob{}
}
