package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
)

func addInputFlags(flags *pflag.FlagSet, o *input.Options) {
	flags.StringVar((*string)(&o.Format), "input-format", string(input.Auto), "the `FORMAT` of the files: auto, text, jsonl, docbin or pack")
	flags.StringVar((*string)(&o.DocPer), "doc-per", string(input.PerFile), "in plain text, the `UNIT` that is one document: file, line or paragraph")
	flags.StringVar(&o.TextKey, "text-key", "text", "in JSON Lines, the `KEY` of the text; dots reach nested fields")
	flags.StringVar(&o.IDKey, "id-key", "id", "in JSON Lines, the `KEY` of the id; a record without it gets FILE:LINE")
	flags.BoolVar(&o.NoMeta, "no-meta", false, "drop the other JSON fields, instead of keeping them as metadata")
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

// A formFlag is --as. The first of its choices is the default.
type formFlag struct {
	choices []string
	chosen  string
}

func addFormFlag(flags *pflag.FlagSet, choices ...string) *formFlag {
	f := &formFlag{choices, choices[0]}
	flags.Var(f, "as", "what to print: "+strings.Join(choices, ", "))
	return f
}

func (f *formFlag) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return fmt.Errorf("choose from %s", strings.Join(f.choices, ", "))
	}
	f.chosen = name
	return nil
}

func (f *formFlag) String() string { return f.chosen }

func (*formFlag) Type() string { return "FORM" }

func (f *formFlag) form() export.Form { return export.Forms[f.chosen] }
