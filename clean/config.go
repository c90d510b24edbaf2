package clean

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	qualityName    = "gopher-quality"
	repetitionName = "gopher-repetition"
	c4Name         = "c4"
	fineWebName    = "fineweb"
)

// Names returns the names of the filters, in the order in which FineWeb applies them.
func Names() []string { return []string{repetitionName, qualityName, c4Name, fineWebName} }

// Config has the parameters of every filter. Start from [DefaultConfig] or [ParseConfig], since a zero is not a default.
type Config struct {
	GopherRepetition GopherRepetition
	GopherQuality    GopherQuality
	C4               C4
	FineWeb          FineWeb
}

// DefaultConfig returns datatrove's defaults.
func DefaultConfig() Config {
	return Config{
		GopherRepetition: GopherRepetition{
			DupLineFrac: 0.3, DupParaFrac: 0.3, DupLineCharFrac: 0.2, DupParaCharFrac: 0.2,
			TopNGrams: []NGramLimit{{2, 0.2}, {3, 0.18}, {4, 0.16}},
			DupNGrams: []NGramLimit{{5, 0.15}, {6, 0.14}, {7, 0.13}, {8, 0.12}, {9, 0.11}, {10, 0.10}},
		},
		GopherQuality: GopherQuality{
			MinDocWords: 50, MaxDocWords: 100_000, MinAvgWordLength: 3, MaxAvgWordLength: 10,
			MaxSymbolWordRatio: 0.1, MaxBulletLinesRatio: 0.9, MaxEllipsisLinesRatio: 0.3, MaxNonAlphaWordsRatio: 0.8,
			MinStopWords: 2, StopWords: []string{"the", "be", "to", "of", "and", "that", "have", "with"},
		},
		C4: C4{
			SplitParagraph: true, RemoveCitations: true, FilterNoTerminalPunct: true,
			MinNumSentences: 5, MinWordsPerLine: 3, MaxWordLength: 1000,
			FilterLoremIpsum: true, FilterJavascript: true, FilterCurlyBracket: true, FilterPolicy: true,
		},
		FineWeb: FineWeb{
			LinePunctThr: 0.12, StopChars: strings.Split(terminalPunctuation, ""),
			ShortLineThr: 0.67, ShortLineLength: 30, CharDuplicatesRatio: 0.01, NewLineRatio: 0.3,
		},
	}
}

// A section is a pointer to the parameters of one filter.
type section interface {
	compile() (filter, error)
}

func (c *Config) section(name string) (s section, found bool) {
	s, found = map[string]section{repetitionName: &c.GopherRepetition, qualityName: &c.GopherQuality, c4Name: &c.C4, fineWebName: &c.FineWeb}[name]
	return s, found
}

// A parameter is a field of a [Config], under datatrove's name. No two filters have one of the same name.
type parameter struct {
	filter, name string
	value        reflect.Value
}

func (c *Config) parameters() (all []parameter) {
	for _, name := range Names() {
		s, _ := c.section(name)
		for field, value := range reflect.ValueOf(s).Elem().Fields() {
			all = append(all, parameter{name, field.Tag.Get("yaml"), value})
		}
	}
	return all
}

// text returns the value as YAML. It is the same for values that mean the same: the order of a list of words does not count.
func (p parameter) text() string {
	var items []string
	switch value := p.value.Interface().(type) {
	case []string:
		for _, word := range slices.Compact(slices.Sorted(slices.Values(value))) {
			items = append(items, strconv.Quote(word))
		}
	case []NGramLimit:
		for _, limit := range value {
			items = append(items, fmt.Sprintf("[%d, %s]", limit.N, scalarText(limit.Fraction)))
		}
	default:
		return scalarText(value)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func scalarText(value any) string { return strings.Replace(fmt.Sprint(value), "Inf", ".inf", 1) }

// describe lists the parameters of some filters that are not the defaults, as YAML that [ParseConfig] reads.
func (c *Config) describe(filters []string) string {
	defaults := new(DefaultConfig()).parameters()
	var changed []string
	for i, p := range c.parameters() {
		if slices.Contains(filters, p.filter) && p.text() != defaults[i].text() {
			changed = append(changed, p.name+": "+p.text())
		}
	}
	if changed == nil {
		return ""
	}
	return "{" + strings.Join(changed, ", ") + "}"
}
