//go:build linux

package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

//go:embed peer.py
var peerScript string

// A usage is what a process took, from its start to its end.
type usage struct {
	seconds    float64
	cpuSeconds float64 // the processor's time, in the program and in the system
	peakBytes  int64
}

func measure(command *exec.Cmd) (used usage, _ error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	err := command.Run()
	if state := command.ProcessState; state != nil {
		used = usage{
			seconds:    time.Since(started).Seconds(),
			cpuSeconds: (state.UserTime() + state.SystemTime()).Seconds(),
			peakBytes:  state.SysUsage().(*syscall.Rusage).Maxrss * 1024,
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", command.Path, err, &stderr)
	}
	return used, err
}

// runpipeline runs the command in a new process, so that every cache of ours is cold.
func (b *bench) runpipeline(ctx context.Context, cores int, args ...string) (usage, error) {
	command := exec.CommandContext(ctx, b.path("runpipeline"), args...)
	command.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores)) // from the first instruction
	return measure(command)
}

// replace runs a command whose output takes the place of any that has this name.
func (b *bench) replace(ctx context.Context, cores int, output string, args ...string) (usage, error) {
	if err := os.RemoveAll(b.path(output)); err != nil {
		return usage{}, err
	}
	return b.runpipeline(ctx, cores, append(args, "--output", b.path(output))...)
}

// job writes the folder named out.
func (b *bench) job(ctx context.Context, input string, workers int, flags ...string) (usage, error) {
	return b.replace(ctx, workers, "out", append(flags, "--input", input, "--workers", strconv.Itoa(workers))...)
}

func (b *bench) askPeer(ctx context.Context, answer any, args ...string) (usage, error) {
	return b.askScript(ctx, peerScript, answer, args...)
}

func (b *bench) askScript(ctx context.Context, script string, answer any, args ...string) (usage, error) {
	return ask(exec.CommandContext(ctx, b.python, append([]string{"-c", script}, args...)...), answer)
}

// askPackageScript runs a script that uses the package in python/, which must be installed. It and the binary share one core.
func (b *bench) askPackageScript(ctx context.Context, script string, answer any, args ...string) error {
	command := exec.CommandContext(ctx, "taskset", append([]string{"--cpu-list", "0", b.python, "-c", script}, args...)...)
	command.Env = append(os.Environ(), "CORPUSPACK_BINARY="+b.path("runpipeline"))
	_, err := ask(command, answer)
	return err
}

// ask runs a command that prints its answer as JSON.
func ask(command *exec.Cmd, answer any) (usage, error) {
	var stdout bytes.Buffer
	command.Stdout = &stdout
	used, err := measure(command)
	if err != nil {
		return used, err
	}
	return used, json.Unmarshal(stdout.Bytes(), answer)
}

// A peerJob is spaCy's run on the corpus.
type peerJob struct {
	Version        string
	Tokenizer, Job float64 // seconds
	Tokens, Bytes  int64
	peakBytes      int64
}

func (b *bench) runPeer(ctx context.Context) error {
	if b.peer != nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Running spaCy on %.1f MB of text, which takes minutes.\n", megabytes(b.textBytes))
	b.peer = &peerJob{}
	used, err := b.askPeer(ctx, b.peer, "job", b.path(plainCopy), b.path("peer.spacy"))
	b.peer.peakBytes = used.peakBytes
	return err
}
