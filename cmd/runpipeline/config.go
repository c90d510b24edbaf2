package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/clean"
	"github.com/corpuspack/corpuspack/internal/flaglist"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// loadConfig gives the flags that the command line has not set their values from the file of --config.
func (j *jobCommand) loadConfig(ctx context.Context, flags *pflag.FlagSet) error {
	if j.config == "" {
		return nil
	}
	file, err := storage.ReadFile(ctx, j.config)
	if err != nil {
		return failed(fmt.Errorf("%w; give --config the path of a YAML file", err))
	}
	pairs, err := parseConfig(file)
	if err != nil {
		return fmt.Errorf(`%s: %w; write a flag on each line, as in "text-key: body", and put a value in quotes if it starts with a symbol`, j.config, err)
	}
	lines := map[string]int{} // where each flag is
	choseLogging := flags.Changed("quiet") || flags.Changed("verbose")
	for pair := range slices.Chunk(pairs, 2) {
		name, value := pair[0].Value, cmp.Or(pair[1].Alias, pair[1])
		flag := flags.Lookup(name)
		switch {
		case flag == nil:
			err = fmt.Errorf("the job has no flag %q%s", name, didYouMean("", name, flagNames(flags)))
		case slices.Contains([]string{"config", "help", "help-all", "version"}, name):
			err = fmt.Errorf("%s is only for the command line; remove this line", name)
		case lines[name] != 0:
			err = fmt.Errorf("%s is set on line %d already; remove one, or give several values as a list, as in [a, b]", name, lines[name])
		case flag.Changed, choseLogging && (name == "quiet" || name == "verbose"):
		case name == "filter-config" && value.Kind == yaml.MappingNode:
			flag.Changed, j.options.FilterConfig = true, new(clean.DefaultConfig())
			if err := value.Decode(j.options.FilterConfig); err != nil {
				return fmt.Errorf("%s:%w", j.config, err)
			}
		default:
			err = setFromConfig(flags, flag, value)
		}
		if lines[name] = pair[0].Line; err != nil {
			return fmt.Errorf("%s:%d: %w", j.config, pair[0].Line, err)
		}
	}
	return nil
}

// parseConfig returns the file's keys and values in turn.
func parseConfig(file []byte) (pairs []*yaml.Node, _ error) {
	file, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, err
	}
	lines := yamlLineBreak.Split(string(file), -1)
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return pairs, nil
		} else if err != nil {
			return nil, fmt.Errorf("this is not valid YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		top := root.Content[0]
		if top.Kind != yaml.MappingNode && top.ShortTag() != "!!null" {
			return nil, fmt.Errorf("line %d is not a name with a value", top.Line)
		}
		if line := findTag(top.Content, lines); line != 0 {
			return nil, fmt.Errorf("line %d has a value that starts with !, which YAML would leave out", line)
		}
		pairs = append(pairs, top.Content...)
	}
}

var yamlLineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// findTag returns the first line on which a value starts with a single !, or 0. YAML takes that for a tag, so "where: ! spam"
// would keep just the spam. The parser has no record of a bare !, so this looks at the lines themselves.
func findTag(nodes []*yaml.Node, lines []string) int {
	for _, node := range nodes {
		if node.Kind == yaml.ScalarNode && node.Line <= len(lines) {
			line := []rune(lines[node.Line-1])
			if text := string(line[min(node.Column-1, len(line)):]); strings.HasPrefix(text, "!") && !strings.HasPrefix(text, "!!") {
				return node.Line
			}
		}
		if line := findTag(node.Content, lines); line != 0 {
			return line
		}
	}
	return 0
}

func setFromConfig(flags *pflag.FlagSet, flag *pflag.Flag, value *yaml.Node) error {
	texts, err := configTexts(flag, value)
	for _, text := range texts {
		err = cmp.Or(err, flags.Set(flag.Name, text))
	}
	return err
}

// configTexts returns a value as the command line would have it, once for each use of the flag.
func configTexts(flag *pflag.Flag, value *yaml.Node) (texts []string, _ error) {
	placeholder, _ := pflag.UnquoteUsage(flag)
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode && (placeholder == "LIST" || isRepeatable(flag)) {
		items = value.Content
	}
	for _, item := range items {
		item = cmp.Or(item.Alias, item)
		var on bool
		switch {
		case item.Kind != yaml.ScalarNode:
			return nil, fmt.Errorf("%s takes a single value here, and not a list or a map; if the value has brackets or a colon, put it in quotes", flag.Name)
		case item.Value == "" && item.Style == 0:
			return nil, fmt.Errorf("%s has no value; give one, in quotes if it starts with #, or remove the line", flag.Name)
		case item.ShortTag() == "!!null":
			return nil, fmt.Errorf("%s is %s, which in YAML is no value; remove the line, or put the value in quotes", flag.Name, item.Value)
		case flag.Value.Type() != "bool":
			texts = append(texts, scalarText(item, placeholder))
		case item.Decode(&on) != nil:
			return nil, fmt.Errorf("%s takes true or false", flag.Name)
		default:
			texts = append(texts, strconv.FormatBool(on))
		}
	}
	if value.Kind == yaml.SequenceNode && placeholder == "LIST" && len(texts) > 0 {
		return []string{flaglist.Join(texts)}, nil
	}
	return texts, nil
}

// scalarText returns a value as it is written, though YAML may take it for a number or a date. A block loses its last line end.
// In a path, ~/ is the home folder, as the shell would have it on the command line.
func scalarText(value *yaml.Node, placeholder string) string {
	text := value.Value
	if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	if strings.HasPrefix(text, "~/") && slices.Contains([]string{"PATH", "FILE", "DIR", "RULES"}, placeholder) {
		if home, err := os.UserHomeDir(); err == nil {
			return home + text[1:]
		}
	}
	return text
}

// repeatable is in the usage of each flag that adds a value with every use. The Python package looks for it in the help too.
const repeatable = "; repeat it for more than one "

func isRepeatable(flag *pflag.Flag) bool { return strings.Contains(flag.Usage, repeatable) }
