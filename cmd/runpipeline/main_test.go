package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"runpipeline": main}) }

// TestScripts runs testdata/*.txtar. Each is a list of commands and what they must print.
func TestScripts(t *testing.T) {
	shared, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", shared)
			env.Values[snapshotKey{}] = new(tree)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fails": fails, "write": write, "cutgzip": cutGzip, "flip": flip, "substitute": substitute, "snapshot": snapshot, "unchanged": unchanged,
		},
	})
}

// fails STATUS ARGS... runs the command, and wants that status, one line of message and no data.
func fails(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec("runpipeline", args[1:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want status %s", err, args[0])
	}
	if strings.Count(ts.ReadFile("stderr"), "\n") != 1 || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want one line on standard error, and nothing on standard output")
	}
}

// write FILE TEXT takes Go's escapes in both.
func write(ts *testscript.TestScript, _ bool, args []string) {
	name, nameErr := strconv.Unquote(`"` + args[0] + `"`)
	text, textErr := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(errors.Join(nameErr, textErr, os.WriteFile(ts.MkAbs(name), []byte(text), 0o600)))
}

// cutgzip FILE makes FILE.gz without its last bytes.
func cutGzip(ts *testscript.TestScript, _ bool, args []string) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte(ts.ReadFile(args[0])))
	ts.Check(errors.Join(err, w.Close()))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".gz"), zipped.Bytes()[:zipped.Len()-5], 0o600))
}

// flip FILE OFFSET changes one bit.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	offset, err := strconv.Atoi(args[1])
	data[offset] ^= 1
	ts.Check(errors.Join(err, os.WriteFile(ts.MkAbs(args[0]), data, 0o600)))
}

func TestGetAnswersBeforeTheNextRequest(t *testing.T) {
	command := exec.CommandContext(t.Context(), "runpipeline", "get", "../../testdata/golden/v1-pack", "--indexes", "-", "--as", "jsonl")
	requests, inErr := command.StdinPipe()
	answers, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(answers)
	for request, id := range map[string]string{"1\n": `"bread"`, "0\n": `"lighthouse"`} {
		_, _ = io.WriteString(requests, request)
		if answer, err := lines.ReadString('\n'); !strings.Contains(answer, id) {
			t.Errorf("got %q, %v", answer, err)
		}
	}
	if err := errors.Join(requests.Close(), command.Wait()); err != nil {
		t.Error(err)
	}
}
