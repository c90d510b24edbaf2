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

	"github.com/corpuspack/corpuspack/internal/flaglist"
)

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

// A share is a flag for a part of the whole.
type share float64

func (s *share) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(0 < value && value <= 1) {
		return errors.New("give a share above 0 and up to 1, such as 0.01")
	}
	*s = share(value)
	return nil
}

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }

func (*share) Type() string { return "SHARE" }

// addListFlag adds a flag whose items have commas between them. It may be repeated.
func addListFlag(flags *pflag.FlagSet, items *[]string, name, usage string) {
	flags.Func(name, usage, func(list string) error {
		more, err := flaglist.Split(list)
		*items = append(*items, more...)
		return err
	})
}
