package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/vectors"
)

func addInputFlags(flags *pflag.FlagSet, o *input.Options) {
	flags.StringVar((*string)(&o.Format), "input-format", string(input.Auto), "the `FORMAT` of the files: auto, text, jsonl, conllu, docbin or pack")
	flags.StringVar((*string)(&o.DocPer), "doc-per", string(input.PerFile), "in plain text, the `UNIT` that is one document: file, line or paragraph")
	flags.StringVar(&o.TextKey, "text-key", "text", "in JSON Lines, the `KEY` of the text; dots reach nested fields")
	flags.StringVar(&o.IDKey, "id-key", "id", "in JSON Lines, the `KEY` of the id; a record without it gets FILE:LINE")
	flags.BoolVar(&o.NoMeta, "no-meta", false, "drop the other JSON fields, and the comments and extra columns of CoNLL-U, instead of keeping them as metadata")
}

func addMaxRowsFlag(flags *pflag.FlagSet, o *vectors.Options) {
	flags.Var((*positive)(&o.MaxRows), "max-rows", "keep only the first `N` rows of the table")
}

func addFallbackFlag(flags *pflag.FlagSet, lower *bool) {
	flags.Func("vectors-fallback", "give `lower` to try a word that has no row again in lower case", func(value string) error {
		if *lower = value == "lower"; !*lower {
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

func addFormFlag(flags *pflag.FlagSet, choices ...string) *choice {
	return addChoice(flags, "as", "the `FORM` to print", choices...)
}

func (c *choice) form() export.Form { return export.NewForm(c.chosen) }
