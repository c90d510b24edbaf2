// Release builds a static runpipeline for each system, and puts it in an archive and in a Python wheel, with its licences.
// Run it from the top of a clone; docs/install.md describes the result.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	output := flag.String("output", "dist", "the `folder` for the archives, the wheels and their checksums")
	targets := flag.String("targets", allTargets, "the `systems` to build for")
	wheels := flag.Bool("wheels", true, "also make a Python wheel for each system")
	python := flag.String("python", "python3", "the `Python` that makes the wheels; it needs pip")
	flag.Parse()
	if !*wheels {
		*python = ""
	}
	if err := release(*output, strings.Split(*targets, ","), *python); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release writes nothing until all is built, since a new file in the clone would mark the later versions as modified.
// Without a Python it makes no wheels.
func release(output string, targets []string, python string) error {
	scratch, err := os.MkdirTemp("", "corpuspack-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var wheels *wheelMaker
	if python != "" {
		if wheels, err = newWheelMaker(python, ".", scratch); err != nil {
			return err
		}
	}
	written := map[string][]byte{}
	for _, target := range targets {
		fmt.Fprintln(os.Stderr, "Building for", target)
		if err := packTarget(written, target, scratch, wheels); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(written)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(written[name]), name)
	}
	written["SHA256SUMS"] = sums
	if err := os.MkdirAll(output, 0o777); err != nil {
		return err
	}
	for name, content := range written {
		if err := os.WriteFile(filepath.Join(output, name), content, 0o666); err != nil {
			return err
		}
	}
	_, err = fmt.Printf("%s", sums)
	return err
}

// packTarget adds a target's archive and wheel to the files that are to be written.
func packTarget(written map[string][]byte, target, scratch string, wheels *wheelMaker) error {
	p, err := newPayload(target, scratch)
	if err != nil {
		return err
	}
	name, archive, err := makeArchive(p)
	if err != nil {
		return err
	}
	written[name] = archive
	if wheels == nil {
		return nil
	} else if wheelPlatforms[target] == "" {
		fmt.Fprintln(os.Stderr, "There is no wheel for", target, "since its platform tag is not known")
		return nil
	}
	name, wheel, err := wheels.make(p)
	written[name] = wheel
	return err
}

// A payload is what an archive or a wheel carries for one target.
type payload struct {
	system, processor, version   string
	date                         time.Time
	binary                       []byte
	licence, credits, thirdParty []byte
}

func newPayload(target, scratch string) (p payload, err error) {
	var found bool
	if p.system, p.processor, found = strings.Cut(target, "/"); !found {
		return p, fmt.Errorf("give targets as in %s", allTargets)
	}
	if p.licence, err = os.ReadFile("LICENSE"); err == nil {
		p.credits, err = os.ReadFile("CREDITS.md")
	}
	if err != nil {
		return p, fmt.Errorf("%w; run this from the top of the clone", err)
	}
	if p.binary, err = build(p.system, p.processor, scratch); err != nil {
		return p, err
	}
	info, err := buildinfo.Read(bytes.NewReader(p.binary))
	if err != nil {
		return p, err
	}
	p.version, p.date = strings.Trim(info.Main.Version, "()"), commitTime(info)
	p.thirdParty, err = notices(info.Deps)
	return p, err
}

func build(system, processor, scratch string) ([]byte, error) {
	path := filepath.Join(scratch, "runpipeline")
	command := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "./cmd/runpipeline")
	// The builder's own settings must not narrow the processors that can run it, or change its bytes.
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-trimpath", "GOEXPERIMENT=")
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// commitTime dates the files, so that one commit always gives the same archives. Without git it is the earliest that zip holds.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if date, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			return date
		}
	}
	return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
}
