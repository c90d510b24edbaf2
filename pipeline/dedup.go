package pipeline

import (
	"cmp"
	"errors"

	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/transforms"
)

func (o Options) dedupStep() transforms.DedupOptions {
	return transforms.DedupOptions{Method: o.Dedup, MinHash: o.MinHash, Rules: o.Tokenizer, Lexicon: o.Lexicon, Label: o.labelOptions(), Folder: o.Output}
}

func isDedupStep(step transforms.Step) bool {
	_, isDedup := step.(transforms.DedupOptions)
	return isDedup
}

// tokenizingMayFail reports whether the rules may refuse a text. Such a text is skipped before duplicates
// are looked for, so that it is never the one that is kept. Under other rules, copies need not be tokenized at all.
func (o Options) tokenizingMayFail() bool { return o.Tokenizer != "en" && o.Tokenizer != "xx" }

// stepsBeforeDedup returns those of the pass. The exact copies of a text that is refused are refused too, so only near ones need the tokenizer.
func (o Options) stepsBeforeDedup() []transforms.Step {
	if o.Dedup == transforms.DedupNear && o.tokenizingMayFail() {
		return o.withTokenizing(o.choosingSteps())
	}
	return o.withTokenizingIfNeeded(o.choosingSteps())
}

// notInStep reads its texts as the input's are read, but detects their format, and skips none. None can be in the output folder, which may be cleared.
func (o Options) notInStep() transforms.NotInOptions {
	in := o.Input
	return transforms.NotInOptions{Paths: o.NotIn, Rules: o.Tokenizer, Lexicon: o.Lexicon, Input: input.Options{
		TextKey: cmp.Or(o.NotInKey, in.TextKey), IDKey: in.IDKey, DocPer: in.DocPer, NoMeta: true, Exclude: o.Output,
		Encoding: in.Encoding, NoQuotes: in.NoQuotes, QuoteEscape: in.QuoteEscape, ReplaceInvalid: in.ReplaceInvalid, MaxDocSize: in.MaxDocSize,
	}}
}

// comparesWords reports whether a step tokenizes normalized texts.
func (o Options) comparesWords() bool { return o.Dedup == transforms.DedupNear || len(o.NotIn) > 0 }

func (o Options) checkDedup() (err error) {
	if o.Dedup != "" || o.MinHash != (dedup.MinHash{}) {
		err = o.dedupStep().Check()
	}
	if len(o.NotIn) > 0 {
		return cmp.Or(err, o.notInStep().Check())
	} else if o.NotInKey != "" {
		return errors.New("--not-in-key is for the texts of --not-in; add that")
	}
	return err
}
