package clean

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// ParseConfig reads YAML, and returns the defaults with the parameters that it sets. The file's name is only for messages.
//
// The YAML has the names of filters, and under each datatrove's names of its parameters. A parameter may also stand at
// the top, without its filter, as it does in FineWeb-2's files.
func ParseConfig(file string, data []byte) (Config, error) {
	p := configParser{file: file, config: DefaultConfig(), lines: map[string]int{}}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return p.config, nil
		} else if err != nil {
			return Config{}, p.syntaxError(err)
		}
		if err := p.readMapping(root.Content[0], ""); err != nil {
			return Config{}, err
		}
	}
}

// UnmarshalYAML is [ParseConfig] for a part of a larger file. It changes the parameters that the part sets. An error starts with its line's number.
func (c *Config) UnmarshalYAML(node *yaml.Node) error {
	p := configParser{config: *c, lines: map[string]int{}}
	err := p.readMapping(node, "")
	*c = p.config
	return err
}

type configParser struct {
	file   string
	config Config
	lines  map[string]int // where each parameter has been set
}

func (p *configParser) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s: %s", strings.TrimPrefix(fmt.Sprint(p.file, ":", node.Line), ":"), fmt.Sprintf(format, args...))
}

var syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

func (p *configParser) syntaxError(err error) error {
	parts, place := syntaxMessage.FindStringSubmatch(err.Error()), p.file
	if parts[1] != "" {
		place += ":" + parts[1]
	}
	return fmt.Errorf("%s: this is not valid YAML (%s); write lines such as \"min_doc_words: 50\", indented with spaces and saved as UTF-8", place, parts[2])
}

// readMapping reads the parameters of one filter, or the top of the file if that is empty.
func (p *configParser) readMapping(node *yaml.Node, filter string) error {
	if node = resolve(node); node.ShortTag() == "!!null" {
		return nil
	} else if node.Kind != yaml.MappingNode {
		return p.errorAt(node, "expected names with values, such as \"min_doc_words: 50\", but found %s", show(node))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		var err error
		if key := resolve(pair[0]); filter == "" && slices.Contains(Names(), key.Value) {
			err = p.readMapping(pair[1], key.Value)
		} else {
			err = p.readParameter(key, resolve(pair[1]), filter)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// elsewhere has the remedy for each of datatrove's and FineWeb-2's settings that is not a filter's parameter here.
var elsewhere = map[string]string{
	"language":         "words follow the tokenizer, so remove this line and choose the language with --tokenizer",
	"language_score":   "remove this line, and keep documents by their score with --classify and --where",
	"exclusion_writer": "remove this line, since the command dropped lists what the filters leave out",
}

func (p *configParser) readParameter(key, value *yaml.Node, filter string) error {
	name := key.Value
	if name == "stopwords" { // as FineWeb-2's files spell it
		name = "stop_words"
	}
	all := p.config.parameters()
	at := slices.IndexFunc(all, func(known parameter) bool { return known.name == name })
	switch {
	case elsewhere[name] != "":
		return p.errorAt(key, "%s is not a parameter of a filter here; %s", name, elsewhere[name])
	case at < 0:
		return p.unknownName(key, filter)
	case filter != "" && all[at].filter != filter:
		return p.errorAt(key, "%s is a parameter of %s, and not of %s; move it there", name, all[at].filter, filter)
	case p.lines[name] != 0:
		return p.errorAt(key, "%s is set on line %d already; remove one of the two", name, p.lines[name])
	}
	p.lines[name] = key.Line
	if bad, expected := all[at].set(value); bad != nil {
		return p.errorAt(bad, "%s takes %s, but has %s", name, expected, show(bad))
	}
	return nil
}

func (p *configParser) unknownName(key *yaml.Node, filter string) error {
	var known []string
	for _, parameter := range p.config.parameters() {
		if filter == "" || parameter.filter == filter {
			known = append(known, parameter.name)
		}
	}
	if filter == "" {
		return p.errorAt(key, "%s is neither a filter nor a parameter; did you mean %s?", show(key), nearest(key.Value, append(known, Names()...)))
	} else if slices.Contains(Names(), key.Value) {
		return p.errorAt(key, "the filter %s stands under %s; start it at the beginning of its line", key.Value, filter)
	}
	return p.errorAt(key, "%s has no parameter %s; did you mean %s?", filter, show(key), nearest(key.Value, known))
}

// set gives a parameter a value. If that does not fit, it returns the node at fault and what it should be.
func (p parameter) set(node *yaml.Node) (bad *yaml.Node, expected string) {
	// As in datatrove, None turns one of Gopher's limits off, and leaves a list of words at its default.
	// A value that is missing is more likely a mistake.
	isNone := node.ShortTag() == "!!null" && node.Value != "" || node.Value == "None" && node.Style == 0
	isOff := isNone && (p.filter == qualityName || p.filter == repetitionName)
	fits := false
	switch value := p.value.Addr().Interface().(type) {
	case *bool:
		fits, expected = node.ShortTag() != "!!null" && node.Decode(value) == nil, "true or false"
	case *int:
		*value, fits = wholeNumber(node)
		fits, expected = fits || isOff, "a whole number"
	case *float64:
		*value, fits = number(node)
		fits, expected = fits || isOff, "a number"
	case *[]string:
		if isNone {
			return nil, ""
		}
		return readList(node, value, scalar), `a list of strings, such as [a, "b"]`
	case *[]NGramLimit:
		return readList(node, value, nGramLimit), "a list of pairs of a number of words and a share, such as [[2, 0.2], [3, 0.18]], or [] for none"
	}
	if fits {
		return nil, ""
	}
	return node, expected
}

func readList[T any](node *yaml.Node, list *[]T, read func(*yaml.Node) (T, bool)) (bad *yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		return node
	}
	*list = nil
	for _, item := range node.Content {
		value, fits := read(resolve(item))
		if !fits {
			return item
		}
		*list = append(*list, value)
	}
	return nil
}

// scalar takes a word as it is written, even if YAML has another meaning for it, as for "no" and "null".
func scalar(node *yaml.Node) (text string, fits bool) {
	return node.Value, node.Kind == yaml.ScalarNode && (node.Value != "" || node.Style != 0)
}

func nGramLimit(node *yaml.Node) (limit NGramLimit, fits bool) {
	if node.Kind != yaml.SequenceNode || len(node.Content) != 2 {
		return limit, false
	}
	n, isWhole := wholeNumber(node.Content[0])
	fraction, isNumber := number(node.Content[1])
	return NGramLimit{n, fraction}, isWhole && n >= 1 && isNumber
}

func number(node *yaml.Node) (value float64, fits bool) {
	if node = resolve(node); node.ShortTag() == "!!null" || node.Decode(&value) != nil || math.IsNaN(value) {
		return 0, false
	}
	return value, true
}

func wholeNumber(node *yaml.Node) (value int, fits bool) {
	if f, isNumber := number(node); isNumber && f == math.Trunc(f) && math.Abs(f) <= 1<<53 {
		return int(f), true
	}
	return 0, false
}

func resolve(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// show names a node in a message.
func show(node *yaml.Node) string {
	switch node = resolve(node); {
	case node.Kind == yaml.MappingNode:
		return "names with values"
	case node.Kind == yaml.SequenceNode:
		var items []string
		for _, item := range node.Content {
			items = append(items, cmp.Or(item.Value, "..."))
		}
		return fmt.Sprintf("the list %.60q", strings.Join(items, ", "))
	case node.Value == "":
		return "nothing"
	}
	return fmt.Sprintf("%.60q", node.Value)
}

// nearest returns the known name that is the fewest edits from another.
func nearest(name string, known []string) string {
	name = strings.ToLower(fmt.Sprintf("%.100s", name))
	return slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(name, a), levenshtein.ComputeDistance(name, b))
	})
}
