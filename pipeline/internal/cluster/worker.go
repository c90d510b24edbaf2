package cluster

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/beam/sdks/v2/go/container/tools"
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
)

var servesAsWorker atomic.Bool

// ServeIfWorker never returns in a process that a runner has started: by way of Beam's boot
// program, which passes --worker=true, or in place of that, with --provision_endpoint.
func ServeIfWorker() {
	servesAsWorker.Store(true)
	args := os.Args[1:]
	if len(args) == 0 || args[0] != "--worker=true" && (!strings.HasPrefix(args[0], "--id=") || argument(args, "provision_endpoint") == "") {
		return
	}
	if args[0] != "--worker=true" {
		var err error
		// Prism quotes the id as if for a shell.
		if args, err = provision(strings.Trim(argument(args, "id"), "'"), argument(args, "provision_endpoint")); err != nil {
			fmt.Fprintf(os.Stderr, "this worker has not been given its job (%s); see the runner's logs\n", gist(err.Error()))
			os.Exit(1)
		}
	}
	_ = flag.CommandLine.Parse(args) // it exits on an error
	beam.Init()
}

func argument(args []string, name string) string {
	for _, arg := range args {
		if value, found := strings.CutPrefix(arg, "--"+name+"="); found {
			return value
		}
	}
	return ""
}

// provision asks the runner for what the boot program would pass.
func provision(id, endpoint string) (args []string, err error) {
	info, err := tools.ProvisionInfo(grpcx.WriteWorkerID(context.Background(), id), endpoint)
	if err != nil {
		return nil, err
	}
	options, err := tools.ProtoToJSON(info.GetPipelineOptions())
	args = []string{
		"--worker=true", "--id=" + id, "--options=" + options,
		"--logging_endpoint=" + info.GetLoggingEndpoint().GetUrl(), "--control_endpoint=" + info.GetControlEndpoint().GetUrl(),
	}
	return args, cmp.Or(err, os.Setenv("STATUS_ENDPOINT", info.GetStatusEndpoint().GetUrl()), os.Setenv("RUNNER_CAPABILITIES", strings.Join(info.GetRunnerCapabilities(), " ")))
}

// armMachine matches Google's families of machines with Arm processors.
var armMachine = regexp.MustCompile(`^(t2a|c4a|n4a|a4x)-`)

// workerBinary returns the program to stage, which is this one unless another is given, or "" if the workers need none.
func workerBinary(runner string) (path, warning string, err error) {
	env, given := environment(runner), *jobopts.WorkerBinary
	if env == loopback || env == process && *jobopts.EnvironmentConfig == "" {
		if given != "" {
			err = fmt.Errorf("--worker_binary would not be used, since the workers are this very program; leave it out, or give another --environment_type or --environment_config")
		}
		return "", "", err
	}
	path = given
	if given == "" {
		if path, err = os.Executable(); err != nil {
			return "", "", fmt.Errorf("this program cannot find its own file (%w); give its path as --worker_binary", err)
		}
	}
	wanted := "amd64"
	if armMachine.MatchString(cmp.Or(flagValue("worker_machine_type"), flagValue("machine_type"))) {
		wanted = "arm64"
	}
	arch, static, err := describeProgram(path)
	remedy := fmt.Sprintf("build one with CGO_ENABLED=0 GOOS=linux GOARCH=%s go build ./cmd/runpipeline, and give it as --worker_binary", wanted)
	switch {
	case err != nil:
		return "", "", fmt.Errorf("%s: the workers need a program for Linux (%w); %s", path, err, remedy)
	case arch != wanted && runner == Dataflow:
		return "", "", fmt.Errorf("%s: this program is for %s, and the workers' machines are %s; %s", path, arch, wanted, remedy)
	case arch != wanted && given == "" && env != process:
		return "", "", fmt.Errorf("%s: this program is for %s, and most workers are %s; if yours are not, give it as --worker_binary, and otherwise %s", path, arch, wanted, remedy)
	case !static && env != process:
		warning = fmt.Sprintf("%s needs this machine's C library; if the workers do not start, %s", path, remedy)
	}
	return path, warning, nil
}

func describeProgram(path string) (arch string, static bool, err error) {
	program, err := elf.Open(path)
	if _, isFormat := errors.AsType[*elf.FormatError](err); isFormat || errors.Is(err, io.EOF) {
		return "", false, errors.New("this is none")
	} else if err != nil {
		return "", false, cmp.Or(errors.Unwrap(err), err)
	}
	defer func() { _ = program.Close() }()
	if program.OSABI != elf.ELFOSABI_NONE && program.OSABI != elf.ELFOSABI_LINUX {
		return "", false, errors.New("this is for another system")
	}
	arch = cmp.Or(map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}[program.Machine], program.Machine.String())
	return arch, !slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), nil
}
