//go:build install && linux

package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A small file stands in for each binary. The manual's tests install and run a real wheel.
func TestInstallableWheelsForEveryTarget(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("CORPUSPACK_PYTHON"), "python3")
	wheels := must(newWheelMaker(python, clone, t.TempDir()))
	standIn := func(target string) payload {
		system, processor, _ := strings.Cut(target, "/")
		return payload{
			system: system, processor: processor, date: time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC),
			binary: []byte(target), licence: []byte("ours"), credits: []byte("thanks"), thirdParty: []byte("theirs"),
		}
	}
	dist := t.TempDir()
	for target := range strings.SplitSeq(allTargets, ",") {
		name, wheel, err := wheels.make(standIn(target))
		if err == nil {
			err = os.WriteFile(filepath.Join(dist, name), wheel, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		checkWheel(t, name, wheel, standIn(target))
		if target == "linux/amd64" {
			if _, again, err := wheels.make(standIn(target)); !bytes.Equal(again, wheel) {
				t.Errorf("a second wheel differs: %v", err)
			}
		}
	}

	// pip has to choose the right one for each system, by the tags that Python has there.
	for platform, want := range map[string]string{
		"manylinux2014_x86_64": "linux/amd64", "musllinux_1_1_aarch64": "linux/arm64", "macosx_13_0_x86_64": "darwin/amd64",
		"macosx_15_0_arm64": "darwin/arm64", "win_amd64": "windows/amd64", "win_arm64": "windows/arm64",
	} {
		target := t.TempDir()
		run(t, dist, python, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--find-links", dist, "--platform", platform, "--target", target, "corpuspack")
		if got := run(t, target, "sh", "-c", "cat bin/runpipeline*"); got != want {
			t.Errorf("%s gets the binary of %s", platform, got)
		}
	}
}

func checkWheel(t *testing.T, name string, wheel []byte, p payload) {
	t.Helper()
	files := must(zip.NewReader(bytes.NewReader(wheel), int64(len(wheel))))
	read := func(name string) string { return string(must(fs.ReadFile(files, name))) }
	stem, platforms, _ := strings.Cut(strings.TrimSuffix(name, ".whl"), "-py3-none-")
	info, script := stem+".dist-info/", stem+".data/scripts/runpipeline"
	if p.system == "windows" {
		script += ".exe"
	}
	if must(fs.Stat(files, script)).Mode() != 0o755 {
		t.Errorf("%s: the binary cannot be run", name)
	}
	for file, want := range map[string][]byte{
		script: p.binary, "corpuspack/py.typed": nil,
		info + "licenses/LICENSE": p.licence, info + "licenses/LICENSE-CREDITS.md": p.credits, info + "licenses/LICENSE-THIRD-PARTY.txt": p.thirdParty,
	} {
		if read(file) != string(want) {
			t.Errorf("%s: %s holds %q", name, file, read(file))
		}
	}
	for platform := range strings.SplitSeq(platforms, ".") {
		if !strings.Contains(read(info+"WHEEL"), "\nTag: py3-none-"+platform+"\n") {
			t.Errorf("%s: WHEEL lacks %s:\n%s", name, platform, read(info+"WHEEL"))
		}
	}
	for _, file := range files.File {
		sum := sha256.Sum256([]byte(read(file.Name)))
		entry := fmt.Sprintf("%s,sha256=%s,%d\n", file.Name, base64.RawURLEncoding.EncodeToString(sum[:]), file.UncompressedSize64)
		if file.Name != info+"RECORD" && !strings.Contains(read(info+"RECORD"), entry) {
			t.Errorf("%s: RECORD lacks %s", name, entry)
		}
		if !file.Modified.Equal(p.date) || strings.Contains(file.Name, "__pycache__") {
			t.Errorf("%s: %s is from %v", name, file.Name, file.Modified)
		}
	}
}
