package main

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/pipeline"
)

var (
	portable     = []string{pipeline.Flink, pipeline.Prism}
	onlyDataflow = []string{pipeline.Dataflow}
	anyCluster   = slices.Concat(portable, onlyDataflow)
)

// A beamFlag is passed on to Beam. One without a usage is not in the help. Those that would return
// before the job has ended, such as --async and --template_location, are not taken at all.
type beamFlag struct {
	name    string
	runners []string
	usage   string
}

var beamFlags = []beamFlag{
	{"endpoint", portable, "the job server's `HOST:PORT`"},
	{"environment_type", anyCluster, "the `KIND` of workers: DOCKER (Flink's default), PROCESS, EXTERNAL or LOOPBACK (Prism's)"},
	{"environment_config", anyCluster, "their image, command or pool, as `TEXT` (default for PROCESS: this program)"},
	{"parallelism", portable, "have Flink run `N` bundles at once"},
	{"project", onlyDataflow, "the `ID` of Dataflow's project"},
	{"region", onlyDataflow, "the `NAME` of Dataflow's region"},
	{"staging_location", onlyDataflow, "the gs:// `PATH` where Dataflow finds the worker binary"},
	{"worker_binary", anyCluster, "the `FILE` of a build for the workers, if they cannot run this one"},
	{"job_name", anyCluster, "the job's `NAME` on the cluster; docs/clusters.md lists Beam's other flags"},
	{name: "experiments", runners: anyCluster},
	{name: "resource_hints", runners: anyCluster},
	{name: "retain_docker_containers", runners: portable},
}

var dataflowFlags = []string{
	"autoscaling_algorithm", "dataflow_endpoint", "dataflow_kms_key", "dataflow_service_options", "disk_size_gb", "disk_type", "flexrs_goal", "job-labels",
	"machine_type", "max_num_workers", "min_cpu_platform", "network", "no_use_public_ips", "num_workers", "number_of_worker_harness_threads",
	"sdk_container_image", "service_account_email", "subnetwork", "temp_location", "worker_machine_type", "worker_region", "worker_zone", "zone",
}

func allBeamFlags() []beamFlag {
	all := slices.Clone(beamFlags)
	for _, name := range dataflowFlags {
		all = append(all, beamFlag{name: name, runners: onlyDataflow})
	}
	return all
}

// A forwarded sets a flag through its set, since Beam sends to workers only those that were set that way.
type forwarded struct{ *flag.Flag }

func (f forwarded) Set(text string) error {
	if err := flag.Set(f.Name, text); err != nil {
		return fmt.Errorf("give a value of the same kind as its default, %q", f.DefValue)
	}
	return nil
}

func (forwarded) String() string { return "" }

func (forwarded) Type() string { return "TEXT" }

func addBeamFlags(flags *pflag.FlagSet) {
	for _, f := range allBeamFlags() {
		own := flag.Lookup(f.name)
		if f.name == "job-labels" {
			own = flag.Lookup("labels")
		}
		added := flags.VarPF(forwarded{own}, f.name, "", f.usage)
		added.Hidden = f.usage == ""
		added.NoOptDefVal = pflag.PFlagFromGoFlag(own).NoOptDefVal
	}
}

// checkBeamFlags keeps a job that was meant for a cluster from running here.
func checkBeamFlags(flags *pflag.FlagSet, runner string) error {
	for _, f := range allBeamFlags() {
		if flags.Changed(f.name) && !slices.Contains(f.runners, runner) {
			return fmt.Errorf("--%s is not for the runner %s; add --runner %s, or leave it out", f.name, runner, f.runners[0])
		}
	}
	return nil
}

func startBeam(verbose bool) {
	beam.Init()
	handler := slog.DiscardHandler
	if verbose {
		handler = slog.NewTextHandler(os.Stderr, nil)
	}
	slog.SetDefault(slog.New(handler)) // after Init, which installs a logger of its own
}
