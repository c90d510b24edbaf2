package main

import (
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/corpuspack/corpuspack/cmd/runpipeline/internal/protocol"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/figure"
	"github.com/corpuspack/corpuspack/pipeline"
)

// A progressBar does nothing until it is shown, which it is only on a terminal, or to a caller that speaks the protocol.
type progressBar struct {
	display   *mpb.Progress
	bar       *mpb.Bar
	documents atomic.Int64
	pass      atomic.Value   // a string
	lines     *progressLines // for a caller, in place of the bar
}

func (p *progressBar) show(plan *input.Plan) {
	total, sized := plan.BytesLeft(), true
	for _, file := range plan.Files() {
		sized = sized && !file.Stream
	}
	if callerProtocol == protocol.Version {
		p.lines = &progressLines{total: total, sized: sized}
		return
	} else if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	documents := decor.Any(func(decor.Statistics) string {
		pass, _ := p.pass.Load().(string)
		return describeProgress(pass, p.documents.Load()) + "  "
	})
	rate := decor.AverageSpeed(decor.SizeB1000(0), "% .1f")
	p.display = mpb.New(mpb.WithOutput(os.Stderr))
	printWarnings(p.display) // above the bar, which would otherwise be drawn over them
	// The total is set afterwards, so that the bar stays while the last shards are written.
	if sized {
		timeLeft := decor.AverageETA(decor.ET_STYLE_GO, decor.WC{C: decor.DextraSpace, W: 8})
		share := decor.Any(func(s decor.Statistics) string { return figure.Share(min(s.Current, s.Total), s.Total) }, decor.WC{W: 6})
		p.bar = p.display.AddBar(0, mpb.PrependDecorators(share), mpb.AppendDecorators(documents, rate, timeLeft, decor.Name(" left")))
		p.bar.SetTotal(total, false)
	} else {
		p.bar = p.display.New(0, mpb.NopStyle(), mpb.PrependDecorators(decor.CurrentKiloByte("% .1f read  "), documents, rate))
	}
}

func describeProgress(pass string, documents int64) string {
	if pass != "" {
		return "a pass for the " + pass + ", over " + figure.Count(documents, "document")
	}
	return figure.Count(documents, "document")
}

// progressLines print each state as a line, which the caller shows as suits a notebook, a terminal or a log.
type progressLines struct {
	total int64
	sized bool
}

func (l *progressLines) print(progress pipeline.Progress) {
	read := figure.Size(progress.InputBytes) + " read"
	if l.sized {
		read = figure.Share(min(progress.InputBytes, l.total), l.total) + " of " + figure.Size(l.total)
	}
	say(os.Stderr, "progress: %s, %s", read, describeProgress(progress.Pass, progress.Documents))
}

func (p *progressBar) update(progress pipeline.Progress) {
	if p.lines != nil {
		p.lines.print(progress)
	}
	if p.bar != nil {
		if p.pass.Swap(progress.Pass) != progress.Pass {
			_ = p.bar.DecoratorAverageAdjust(time.Now().Add(-time.Second / 10)) // a new pass has just begun
		}
		p.documents.Store(progress.Documents)
		p.bar.SetCurrent(progress.InputBytes)
	}
}

func (p *progressBar) hide() {
	if p.bar != nil {
		printWarnings(os.Stderr)
		p.bar.Abort(true)
		p.display.Wait()
	}
}
