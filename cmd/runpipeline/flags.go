package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/vectors"
)

func addInputFlags(flags *pflag.FlagSet, o *input.Options) {
	flags.StringVar((*string)(&o.Format), "input-format", string(input.Auto), "the `FORMAT` of the files: auto, text, jsonl, labelled, json, csv, parquet, arrow, wet, wiki, conllu, iob, docbin or pack")
	flags.StringVar((*string)(&o.DocPer), "doc-per", string(input.PerFile), "in plain text, the `UNIT` that is one document: file, line or paragraph")
	flags.StringVar(&o.TextKey, "text-key", "text", "the `KEY` or column of the text; dots reach nested fields")
	addListFlag(flags, &o.TextKeys, "text-keys", "join the text from a `LIST` of fields such as title,body, with a blank line between them")
	flags.Var((*nonEmpty)(&o.TokensKey), "tokens-key", "the `KEY` or column of tokens to take as they are, aligned with the text if there is one")
	flags.StringVar(&o.IDKey, "id-key", "id", "the `KEY` or column of the id; a record without it gets FILE:LINE")
	flags.BoolVar(&o.NoMeta, "no-meta", false, "drop the other fields, instead of keeping them as metadata")
	addListFlag(flags, &o.Columns, "columns", "the names for a table without a header, as a `LIST` such as label,title,text; in iob, which columns are the word, pos and tag")
	flags.Var((*positive)(&o.SentencesPerDoc), "sentences-per-doc", "in iob, put up to `N` sentences in a document (default: those up to each -DOCSTART-, or else one)")
	flags.BoolVar(&o.NoQuotes, "no-quotes", false, "in CSV or TSV, take a quote as a character like any other")
	flags.Var((*nonEmpty)(&o.QuoteEscape), "quote-escape", "in CSV or TSV, the `STYLE` of a quote inside quotes: backslash, as Spark writes it, or double")
	flags.Var((*nonEmpty)(&o.Encoding), "encoding", "the `NAME` of the encoding of text and CSV without a byte order mark, such as windows-1252 (default: UTF-8)")
	flags.Var(failOr{"replace", &o.ReplaceInvalid}, "invalid", "the `ACTION` for bad bytes and lone surrogates: fail, or replace them with U+FFFD")
	flags.Var(failOr{"skip", &o.SkipErrors}, "on-error", "the `ACTION` for a bad record: fail, or skip and list it")
	o.MaxDocSize = input.DefaultMaxDocSize
	flags.Var((*byteSize)(&o.MaxDocSize), "max-doc-size", "the most bytes in one record")
	flags.Func("limit", "read only the first `N` documents", func(text string) error {
		var n positive
		err := n.Set(text)
		o.Limit = int64(n)
		return err
	})
}

// A failOr is a flag that takes fail, or one other word.
type failOr struct {
	other  string
	chosen *bool
}

func (f failOr) Set(word string) error {
	*f.chosen = word == f.other
	if !*f.chosen && word != "fail" {
		return fmt.Errorf("choose fail or %s", f.other)
	}
	return nil
}

func (f failOr) String() string {
	if *f.chosen {
		return f.other
	}
	return "fail"
}

func (failOr) Type() string { return "WORD" }

func addTokenizerFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	o.Tokenizer = pipeline.DefaultTokenizer
	flags.Var((*nonEmpty)(&o.Tokenizer), "tokenizer", "the `RULES`: one of 76 languages, such as de or xx, or the path of a spaCy model, its tokenizer file, or a folder of rules")
	flags.Var((*nonEmpty)(&o.Lexicon), "lexicon", "a saved lexicon's `FILE`, whose words get the norms that were set in it")
	flags.BoolVar(&o.Sentences, "sentences", false, "mark where sentences start, as spaCy's Sentencizer does")
}

// A nonEmpty is a flag that an unset variable of the shell must not turn off in silence.
type nonEmpty string

func (n *nonEmpty) Set(text string) error {
	*n = nonEmpty(text)
	if text == "" {
		return errors.New("it is empty; give a value, or leave the flag out")
	}
	return nil
}

func (n *nonEmpty) String() string { return string(*n) }

func (*nonEmpty) Type() string { return "TEXT" }

func addMaxRowsFlag(flags *pflag.FlagSet, o *vectors.Options) {
	flags.Var((*positive)(&o.MaxRows), "max-rows", "keep only the first `N` rows of the table")
}

func addFallbackFlag(flags *pflag.FlagSet, lower *bool) {
	flags.Func("vectors-fallback", "give `lower` to try a word that has no row again in lower case", func(value string) error {
		*lower = value == "lower"
		if !*lower {
			return errors.New("the only fallback is lower")
		}
		return nil
	})
}

// A byteSize is a flag such as 32MB, where MB is a million bytes.
type byteSize int64

func (b *byteSize) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	// The library would read 1,5MB as 15MB.
	if err != nil || strings.Contains(text, ",") || size == 0 || size > math.MaxInt64 {
		return errors.New("give a size such as 500KB, 32MB or 1GB")
	}
	*b = byteSize(size)
	return nil
}

func (b *byteSize) String() string { return strings.ReplaceAll(humanize.Bytes(uint64(*b)), " ", "") }

func (*byteSize) Type() string { return "SIZE" }

// A positive is a flag for a count that cannot be 0.
type positive int

func (p *positive) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("give a whole number from 1, without separators")
	}
	*p = positive(n)
	return nil
}

func (p *positive) String() string { return strconv.Itoa(int(*p)) }

func (*positive) Type() string { return "N" }

// A choice is a flag that takes one of a few words. The first is the default.
type choice struct {
	choices []string
	chosen  string
}

func addChoice(flags *pflag.FlagSet, name, usage string, choices ...string) *choice {
	c := &choice{choices, choices[0]}
	flags.Var(c, name, usage+": "+strings.Join(choices, ", "))
	return c
}

func (c *choice) Set(name string) error {
	if !slices.Contains(c.choices, name) {
		return fmt.Errorf("choose from %s", strings.Join(c.choices, ", "))
	}
	c.chosen = name
	return nil
}

func (c *choice) String() string { return c.chosen }

func (*choice) Type() string { return "WORD" }

// formFlags say how documents are printed.
type formFlags struct {
	as      *choice
	details export.TokenDetails
	framed  bool
}

func addFormFlags(flags *pflag.FlagSet, choices ...string) *formFlags {
	f := &formFlags{as: addChoice(flags, "as", "the `FORM` to print", choices...)}
	flags.BoolVar(&f.details.Offsets, "offsets", false, "with tokens, also print the start and end of each, in code points and in bytes")
	flags.BoolVar(&f.details.Lower, "lower", false, "with words, print them in lower case")
	return f
}

// addStoredFormFlags is for the commands that print stored documents.
func addStoredFormFlags(flags *pflag.FlagSet) *formFlags {
	f := addFormFlags(flags, "text", "jsonl", "tokens", "words", "conllu", export.DocBin)
	flags.BoolVar(&f.details.Sentences, "sentences", false, "with words, print a sentence on each line; with tokens, also print where sentences start")
	flags.BoolVar(&f.details.Labels, "with-labels", false, "with jsonl, also print categories, entities and spans, which --input-format labelled reads back")
	flags.BoolVar(&f.framed, "framed", false, "for a program that reads the output: put a line with its size in bytes before each batch or answer")
	return f
}

func (f *formFlags) check() error {
	switch form := f.as.chosen; {
	case f.details.Offsets && form != "tokens":
		return errors.New("--offsets are those of tokens; add --as tokens")
	case f.details.Labels && form != "jsonl":
		return errors.New("--with-labels is for JSON Lines; add --as jsonl")
	case f.details.Lower && form != "words":
		return errors.New("--lower is for words; add --as words")
	case f.details.Sentences && form != "words" && form != "tokens":
		return errors.New("--sentences is for words and tokens; add --as words")
	case form == export.DocBin && term.IsTerminal(int(os.Stdout.Fd())):
		return errors.New("a DocBin is not text; redirect it to a file or a program")
	}
	return nil
}

// print gives produce a printer to standard output.
func (f *formFlags) print(produce func(*export.Printer) error) error {
	p := export.NewPrinter(os.Stdout, f.as.chosen, &f.details, f.framed)
	return failed(p.Finish(produce(p)))
}

func (f *formFlags) detail() document.Detail { return export.DetailOf(f.as.chosen, &f.details) }
