//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/tokenizer"
)

// loadVariable has this program time the loading of some rules and nothing else, so that each is timed in a new process.
const loadVariable = "CORPUSPACK_BENCH_LOAD"

func printLoadTime(name string) error {
	started := time.Now()
	_, err := tokenizer.Load(name)
	fmt.Print(time.Since(started).Seconds())
	return err
}

func (b *bench) timeLoad(ctx context.Context, name string) (float64, error) {
	var times []float64
	for range b.rounds {
		command := exec.CommandContext(ctx, "/proc/self/exe")
		command.Env = append(os.Environ(), loadVariable+"="+name, "GOMAXPROCS=1")
		printed, err := command.Output()
		seconds, parseErr := strconv.ParseFloat(string(printed), 64)
		if err = cmp.Or(err, parseErr); err != nil {
			return 0, fmt.Errorf("loading %s: %w", name, err)
		}
		times = append(times, seconds)
	}
	return median(times), nil
}

func (b *bench) languages(ctx context.Context) error {
	var theirs map[string]float64
	if _, err := b.askPeer(ctx, &theirs, "blank", b.path("models")); err != nil {
		return err
	}
	type load struct {
		name         string
		ours, theirs float64
	}
	var loads []load
	for _, code := range slices.Sorted(maps.Keys(theirs)) {
		names := map[string]string{code + ", saved": filepath.Join(b.path("models"), code), code + ", built in": code}
		for label, name := range names {
			ours, err := b.timeLoad(ctx, name)
			if err != nil {
				return err
			}
			loads = append(loads, load{label, ours, theirs[code]})
		}
	}
	slices.SortFunc(loads, func(x, y load) int { return cmp.Compare(y.ours/y.theirs, x.ours/x.theirs) })
	b.row("loading, of %d languages\tcorpuspack\tspacy.blank\tratio", len(theirs))
	for i, l := range loads {
		if i < 3 || i == len(loads)/2 || slices.Contains([]string{"fr, saved", "fr, built in", "en, built in"}, l.name) {
			b.row("%s (place %d of %d, worst first)\t%.1f ms\t%.0f ms\t%.3f", l.name, i+1, len(loads), 1000*l.ours, 1000*l.theirs, l.ours/l.theirs)
		}
	}
	return b.otherTexts(ctx)
}

func (b *bench) otherTexts(ctx context.Context) error {
	files, _ := filepath.Glob(filepath.Join(b.texts, "*.txt"))
	b.row("\ntokenizing, on one core\tcorpuspack\tspaCy\tratio")
	for _, file := range files {
		code := strings.TrimSuffix(filepath.Base(file), ".txt")
		var peer peerJob
		rules, rulesErr := tokenizer.Load(code)
		plan, err := input.NewPlan(ctx, []string{file}, input.Options{DocPer: input.PerLine})
		var ours, theirs []float64
		for err = errors.Join(rulesErr, err); err == nil && len(ours) < b.rounds; {
			_, peerErr := b.askPeer(ctx, &peer, "lines", code, file)
			seconds, ourErr := timeTokenizer(rules, func(use func(*document.Batch) error) error { return eachBatch(ctx, plan, use) })
			ours = append(ours, seconds)
			theirs = append(theirs, peer.Tokenizer)
			err = errors.Join(peerErr, ourErr)
		}
		if err != nil {
			return err
		}
		b.row("%s, %.1f MB\t%.3f s\t%.1f s\t%.0f times faster", code, megabytes(peer.Bytes), median(ours), median(theirs), median(theirs)/median(ours))
	}
	return nil
}
