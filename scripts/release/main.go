// Release builds a static runpipeline for each system, and puts it in an archive with its licences.
// Run it from the top of a clone; docs/install.md describes the result.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	output := flag.String("output", "dist", "the `folder` for the archives and their checksums")
	targets := flag.String("targets", allTargets, "the `systems` to build for")
	flag.Parse()
	if err := release(*output, strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release writes nothing until all is built, since a new file in the clone would mark the later versions as modified.
func release(output string, targets []string) error {
	written := map[string][]byte{}
	var sums []byte
	for _, target := range targets {
		fmt.Fprintln(os.Stderr, "Building for", target)
		name, archive, err := makeArchive(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		written[name], sums = archive, fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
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
	_, err := fmt.Printf("%s", sums)
	return err
}

func makeArchive(target string) (name string, archive []byte, err error) {
	system, processor, found := strings.Cut(target, "/")
	if !found {
		return "", nil, fmt.Errorf("give targets as in %s", allTargets)
	}
	program, ending, pack := "runpipeline", ".tar.gz", packTar
	if system == "windows" {
		program, ending, pack = "runpipeline.exe", ".zip", packZip
	}
	contents := map[string][]byte{}
	for _, name := range []string{"LICENSE", "CREDITS.md"} {
		if contents[name], err = os.ReadFile(name); err != nil {
			return "", nil, fmt.Errorf("%w; run this from the top of the clone", err)
		}
	}
	if contents[program], err = build(system, processor); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(contents[program]))
	if err != nil {
		return "", nil, err
	}
	if contents["THIRD-PARTY.txt"], err = notices(info.Deps); err != nil {
		return "", nil, err
	}

	folder := fmt.Sprintf("runpipeline-%s-%s-%s", strings.Trim(info.Main.Version, "()"), system, processor)
	date := commitTime(info)
	files := fstest.MapFS{folder: {Mode: fs.ModeDir | 0o755, ModTime: date}}
	for name, content := range contents {
		files[folder+"/"+name] = &fstest.MapFile{Data: content, Mode: 0o644, ModTime: date}
	}
	files[folder+"/"+program].Mode = 0o755
	archive, err = pack(files)
	return folder + ending, archive, err
}

func build(system, processor string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "corpuspack-release-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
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
