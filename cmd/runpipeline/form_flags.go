package main

import (
	"errors"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/export"
)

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
