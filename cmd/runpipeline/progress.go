package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/transforms"
)

// A progressBar does nothing until it is shown, which it is only on a terminal.
type progressBar struct {
	display   *mpb.Progress
	bar       *mpb.Bar
	documents atomic.Int64
}

func (p *progressBar) show(plan *input.Plan) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	var total int64
	sized := true
	for _, file := range plan.Files() {
		total += file.Size
		sized = sized && !file.Stream
	}
	documents := decor.Any(func(decor.Statistics) string { return count(p.documents.Load(), "document") + "  " })
	rate := decor.AverageSpeed(decor.SizeB1000(0), "% .1f")
	p.display = mpb.New(mpb.WithOutput(os.Stderr))
	// The total is set afterwards, so that the bar stays while the last shards are written.
	if sized {
		timeLeft := decor.Meta(decor.AverageETA(decor.ET_STYLE_GO), func(eta string) string { return "  " + eta + " left" })
		p.bar = p.display.AddBar(0, mpb.PrependDecorators(decor.Percentage(decor.WC{W: 5})), mpb.AppendDecorators(documents, rate, timeLeft))
		p.bar.SetTotal(total, false)
	} else {
		p.bar = p.display.New(0, mpb.NopStyle(), mpb.PrependDecorators(decor.CurrentKiloByte("% .1f read  "), documents, rate))
	}
}

func (p *progressBar) update(progress transforms.Progress) {
	if p.bar != nil {
		p.documents.Store(progress.Documents)
		p.bar.SetCurrent(progress.InputBytes)
	}
}

func (p *progressBar) hide() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.display.Wait()
	}
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func size(bytes int64) string {
	if bytes < 1000 {
		return count(bytes, "byte")
	}
	value, prefix := humanize.ComputeSI(float64(bytes))
	return fmt.Sprintf("%.1f %sB", value, prefix)
}

func summarize(w io.Writer, folder string, result *pipeline.Result, elapsed time.Duration) {
	m := result.Manifest
	contents := fmt.Sprintf("%s, %s", count(m.Documents, "document"), count(m.Tokens, "token"))
	if result.AlreadyDone {
		_, _ = fmt.Fprintf(w, "Nothing to do: %s already holds this job (%s). Pass --force to run it again.\n", printable(folder), contents)
		return
	}
	var written int64
	for _, shard := range m.Shards {
		written += shard.Bytes
	}
	_, _ = fmt.Fprintf(w, "Wrote %s to %s\n  rules  %v\n  in     %s in %s, holding %s of text\n  out    %s in %s, %.0f%% of the text\n  speed  %s/s of text, %.2f s in all\n",
		contents, printable(folder), m.Options["tokenizer"],
		size(result.InputBytes), count(len(m.Inputs), "file"), size(m.TextBytes),
		size(written), count(len(m.Shards), "shard"), 100*float64(written)/float64(m.TextBytes),
		size(int64(float64(m.TextBytes)/elapsed.Seconds())), elapsed.Seconds())
}
