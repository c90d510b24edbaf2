package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/flaglist"
)

// Suggest returns a command that reads the text and the labels of a job's input, or "" unless its own options seem to miss some.
func Suggest(ctx context.Context, plan *input.Plan, o Options) string {
	in, found := plan.Guess(ctx)
	if !found {
		return ""
	}
	words := []string{"runpipeline"}
	add := func(flag, value, usual string) {
		if value != usual {
			words = append(words, flag, shellWord(value))
		}
	}
	addSwitch := func(flag string, isSet bool) {
		if isSet {
			words = append(words, flag)
		}
	}
	for _, path := range o.Inputs {
		add("--input", path, "")
	}
	add("--input-format", string(in.Format), string(input.Auto))
	add("--doc-per", string(in.DocPer), string(input.PerFile))
	add("--encoding", in.Encoding, "")
	add("--quote-escape", in.QuoteEscape, "")
	addSwitch("--no-quotes", in.NoQuotes)
	addSwitch("--invalid replace", in.ReplaceInvalid)
	add("--columns", flaglist.Join(in.Columns), "")
	if add("--text-keys", flaglist.Join(in.TextKeys), ""); len(in.TextKeys) == 0 {
		add("--text-key", in.TextKey, "text")
	}
	add("--id-key", in.IDKey, "id")
	add("--tokens-key", in.TokensKey, "")
	add("--cats-key", in.CatsKey, "")
	add("--cats-columns", flaglist.Join(in.CatsColumns), "")
	addSwitch("--cats-from-folder", in.CatsFromFolder)
	add("--label-separator", in.LabelSeparator, "")
	addSwitch("--label-names", in.LabelNames)
	add("--ents-key", in.EntsKey, "")
	add("--spans-key", in.SpansKey, "")
	add("--output", cmp.Or(o.Output, "out"), "")
	return strings.Join(words, " ")
}

// withSuggestion adds a command that would do to an error in the input's first record.
func (r *run) withSuggestion(ctx context.Context, err error) error {
	if input.IsDataError(err) {
		if command := Suggest(ctx, r.plan, r.Options); command != "" {
			return fmt.Errorf("%w; this command reads it: %s", err, command)
		}
	}
	return err
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a text if a shell would not take it as one word.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
