package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/dedup"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/labels"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/transforms"
)

// DefaultTokenizer is the default of [Options].Tokenizer.
const DefaultTokenizer = "en"

const maxWorkers = 4096

// Options describe a job. Only Inputs and Output are required.
type Options struct {
	Inputs []string // files, folders, globs, or "-" for standard input. Any path may start with gs:// or s3://.
	Output string   // a folder
	// Input says how to read. Its SplitSize and Exclude are set from ShardSize and Output.
	Input input.Options
	// Tokenizer is a language or a path, as for [tokenizer.Load], and Lexicon the path of a saved lexicon, if any.
	Tokenizer, Lexicon string
	// Sentences marks where they start.
	Sentences bool
	// Steps of your own come before all the built-in ones, in this order. The input is tokenized before the first that needs tokens.
	Steps []transforms.Step
	// Sample, unless it is 0, is the share of the texts to keep. Seed decides which.
	Sample float64
	// Classify adds the labels and scores of fastText classifiers to the metadata.
	Classify []transforms.Classifier
	// Where, unless it is empty, is a condition that a document must meet, as in [transforms.WhereOptions].
	Where string
	// Filters are some of [clean.Names], in the order in which they apply. FilterConfig is nil for datatrove's defaults.
	Filters      []string
	FilterConfig *clean.Config
	// NotIn are files, folders or globs. A document that overlaps any of their texts is dropped, as in [transforms.NotInOptions].
	// NotInKey is the field that has those texts, if it is not Input.TextKey.
	NotIn    []string
	NotInKey string
	// Dedup, unless it is empty, is [transforms.DedupExact] or [transforms.DedupNear], which takes MinHash.
	Dedup   string
	MinHash dedup.MinHash
	// Align says what becomes of a span of Input.EntsKey or SpansKey that misses the edges of tokens: strict, the default, contract or expand.
	Align string
	// Patterns, unless it is empty, is the path of a file of patterns, which set entities as spaCy's EntityRuler does.
	Patterns string
	// MaxTokens, unless it is 0, cuts longer documents into pieces.
	MaxTokens int
	// Holdout, unless it is 0, is the share of the texts that go to dev/ in the output. The rest go to train/.
	Holdout float64
	// Shuffle puts the documents in an order that depends only on their number and Seed, which Holdout and Sample use too.
	Shuffle bool
	Seed    uint32
	// Format is dataset.DocBin, the default, dataset.Pack, "jsonl" or "parquet". The last two have tokens only if Attrs asks for them.
	Format string
	// Attrs lists the columns to write, as in "ORTH,LEMMA". The default is all that the input has.
	Attrs string
	// Vectors, if it has a path, puts each document's vector beside its shard. Without one, its
	// TokenRows are those of the corpus's own words, or of the lexicon, up to its MaxRows.
	Vectors transforms.VectorOptions
	// Codebook is the path of a codebook to pack with. Without it, one is made from the input.
	Codebook string
	// ShardSize is the most text in a shard, unless one document is longer. The default is [dataset.DefaultShardSize].
	ShardSize int64
	// Merge makes one shard, in memory.
	Merge bool
	// Force replaces what an earlier job wrote in the folder.
	Force bool
	// Append adds the inputs that a finished folder lacks. The other options must be those that it was made with.
	Append bool

	// The output does not depend on these.
	Runner  string // default Direct
	Workers int    // in this process; default: one for each core
	// FlinkREST is the address of Flink's REST API, as HOST:PORT or a URL. With it, a job that is stopped is cancelled in Flink too.
	FlinkREST string

	// OnPlan, if set, is called once the input is found and the folder is ready.
	OnPlan func(*input.Plan)
	// OnSubmit, if set, is called when another process's runner has taken a pipeline. A job with first passes has several.
	OnSubmit func(jobID, howToCancel string)
	// OnProgress, if set, is called several times a second, by one goroutine at a time.
	OnProgress func(Progress)
}

// Progress is how far a job has read.
type Progress struct {
	transforms.Progress
	// Counting is set during a pass that reads the input before the main pipeline does. After each, the figures start again.
	Counting bool
	// Pass names what that pass makes, such as "codebook" or "duplicates".
	Pass string
}

func (o Options) withDefaults() Options {
	o.ShardSize = cmp.Or(o.ShardSize, dataset.DefaultShardSize)
	o.Runner = cmp.Or(o.Runner, Direct)
	o.Format = cmp.Or(o.Format, dataset.DocBin)
	o.Tokenizer = cmp.Or(o.Tokenizer, DefaultTokenizer)
	o.Input.SplitSize, o.Input.Exclude = o.ShardSize, o.Output
	return o
}

// Validate reports what is wrong with the options themselves. It makes no request, and looks at no input.
func (o Options) Validate() error {
	o = o.withDefaults()
	f, formatErr := format.Lookup(o.Format)
	switch {
	case len(o.Inputs) == 0 || slices.Contains(o.Inputs, ""):
		return errors.New("--input is missing or empty; name a file, a folder or a glob, or - for standard input")
	case o.Output == "" || o.Output == storage.Stdin:
		return errors.New("--output must name a folder for the shards")
	case formatErr != nil:
		return fmt.Errorf("--format %w", formatErr)
	case o.Codebook != "" && !f.Info().NeedsCodebook:
		return errors.New("--codebook is for packs; add --format pack")
	case o.Vectors.Path == "" && o.Vectors.FallbackLower:
		return errors.New("--vectors-fallback is for a table of word vectors; add --vectors")
	case o.Vectors.Path == "" && !o.Vectors.TokenRows && o.Vectors != transforms.VectorOptions{}:
		return errors.New("--max-rows is for a table of word vectors or a vocabulary; add --vectors or --token-rows")
	case o.Vectors.TokenRows && !o.storesTokens():
		return fmt.Errorf("--token-rows needs shards with tokens, which --format %s stores only on request; add --attrs ORTH", o.Format)
	case o.Vectors.Path == storage.Stdin:
		return errors.New("--vectors cannot be standard input; name a file")
	case o.Append && (o.Force || o.Merge || o.Input.Limit > 0):
		return errors.New("--append does not go with --force, --merge or --limit; leave one out")
	case slices.ContainsFunc(o.Steps, func(step transforms.Step) bool { return step == nil }):
		return errors.New("a step is nil; leave it out")
	case (o.Tokenizer != DefaultTokenizer || o.Lexicon != "") && !o.usesRules():
		return fmt.Errorf("--tokenizer and --lexicon would not be used, since --format %s stores no tokens; add --attrs ORTH, or leave them out", o.Format)
	case o.Workers < 0 || o.Workers > maxWorkers:
		return fmt.Errorf("--workers is %d; give a number from 1 to %d", o.Workers, maxWorkers)
	}
	if attrs, err := document.ParseAttrs(o.Attrs); err != nil && o.Attrs != "" {
		return fmt.Errorf("--attrs: %w", err)
	} else if o.Sentences && !attrs.Has(document.SentStart) && (o.Attrs != "" || !o.storesTokens()) {
		return errors.New("--sentences are stored as SENT_START; add that to --attrs")
	}
	return cmp.Or(layout.CheckShardSize(o.ShardSize), o.Input.Validate(), o.checkChoosing(), o.checkDedup(), o.checkTraining(), o.checkPatterns(), o.checkRunner())
}

// usesRules reports whether any step needs the tokenizer's rules, if only to count or compare words.
func (o Options) usesRules() bool { return o.tokenizes() || len(o.Filters) > 0 || o.comparesWords() }

// leavesOut reports whether Attrs is given, and lacks any of some attributes.
func (o Options) leavesOut(needed document.AttrSet) bool {
	attrs, err := document.ParseAttrs(o.Attrs)
	return err == nil && attrs&needed != needed
}

func (o Options) checkTraining() error {
	switch {
	case o.Align != "" && !o.hasOffsets():
		return errors.New("--align is for the spans of entities; add --ents-key or --spans-key")
	case o.Input.EntsKey != "" && o.leavesOut(labels.EntityAttrs):
		return errors.New("entities are stored as ENT_IOB and ENT_TYPE; add those to --attrs")
	case o.MaxTokens < 0:
		return fmt.Errorf("--max-tokens is %d; give a number from 1", o.MaxTokens)
	case !(0 <= o.Holdout && o.Holdout < 1):
		return fmt.Errorf("--holdout is %v; give a share between 0 and 1, such as 0.1", o.Holdout)
	case o.Seed != 0 && o.Holdout == 0 && !o.Shuffle && o.Sample == 0:
		return errors.New("--seed is for --holdout and --shuffle, and for --sample; add one")
	}
	return cmp.Or(labels.Alignment(o.Align).Validate(), o.checkAppending())
}

// checkAppending refuses what has to see all the input at once.
func (o Options) checkAppending() error {
	if !o.Append {
		return nil
	}
	whyNot := func(passes []pass) (err error) {
		for _, p := range passes {
			err = cmp.Or(err, p.describe().whyNoAppend)
		}
		return err
	}
	var holdOut error
	if o.Holdout > 0 {
		holdOut = errors.New("--append and --watch do not go with --holdout, or a folder that has it; write the new files to another with the same --holdout and --seed, which keeps each text on its side")
	}
	return cmp.Or(whyNot(o.folderPasses("", nil)), holdOut, whyNot(o.inputPasses()))
}
