package matcher

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/document"
)

// Patterns are phrases and token patterns that have been checked, and not yet compiled. They never change.
type Patterns struct {
	list       []pattern
	conditions []condition // of the token patterns, each once
	// isBarePhrase means that they come from [Phrase], and not from a file. The list is then one phrase, without a name or a line.
	isBarePhrase bool
}

// A pattern is a phrase, or else some steps.
type pattern struct {
	name
	line   int
	phrase string
	steps  []step
}

// A name is what a match is reported under. Patterns of one name give one match for a span.
type name struct{ label, id string }

// A step takes from least to most tokens that pass a test.
type step struct {
	test
	least, most int // most may be unbounded
}

const unbounded = -1

// Phrase returns the patterns of one phrase, which has no label. With [Options.Lower] it also
// matches where the text is tokenized differently because it is in lower case, in capitals or in title case.
func Phrase(text string) (*Patterns, error) {
	if text == "" || !utf8.ValidString(text) {
		return nil, errors.New("the phrase is empty or is not valid UTF-8; give some words")
	}
	return &Patterns{list: []pattern{{phrase: text}}, isBarePhrase: true}, nil
}

// Parse reads a file for spaCy's EntityRuler: on each line an object with "label", "pattern" and perhaps "id".
// The file is UTF-8, unless a byte order mark says UTF-16. An error names the line, and whatever is not supported.
func Parse(file []byte) (*Patterns, error) {
	file, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, fmt.Errorf("%w; save the file as UTF-8", err)
	}
	if !bytes.Contains(file, []byte("\n")) {
		file = bytes.ReplaceAll(file, []byte("\r"), []byte("\n")) // as old Macs end their lines
	}
	p := newParser()
	for line := range bytes.Lines(file) {
		p.line++
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		if err := p.addLine(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", p.line, err)
		}
	}
	if len(p.list) == 0 {
		return nil, errors.New("the file has no patterns; " + giveLines)
	}
	return &p.Patterns, nil
}

const giveLines = `give one object on each line, such as {"label": "CITY", "pattern": "New York"}`

func decodeLine(line []byte) (fields map[string]any, _ error) {
	switch {
	case !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0:
		return nil, errors.New("it is not text in UTF-8; save the file as UTF-8, without compression")
	case line[0] == '[':
		return nil, fmt.Errorf("%.40q starts a JSON array; %s. For an array of those, jq -c '.[]' does that", line, giveLines)
	case line[0] != '{':
		return nil, fmt.Errorf("%.40q is not a JSON object; %s", line, giveLines)
	}
	err := json.Unmarshal(line, &fields)
	if syntax, found := errors.AsType[*jsontext.SyntacticError](err); found {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, fmt.Errorf("an object has the key %.40q twice; keep one", syntax.JSONPointer.LastToken())
		}
		return nil, fmt.Errorf("it is not valid JSON at byte %d (%w); %s", syntax.ByteOffset+1, syntax.Err, giveLines)
	} else if err != nil {
		return nil, errors.New("it has a number that is too large; mend it")
	}
	return fields, nil
}

func (p *parser) addLine(line []byte) error {
	fields, err := decodeLine(line)
	if err != nil {
		return err
	}
	label, _ := fields["label"].(string)
	id, isText := fields["id"].(string)
	if label == "" {
		return errors.New(`it has no "label" that is a string; ` + giveLines)
	} else if !isText && fields["id"] != nil {
		return fmt.Errorf(`its "id" is %s; give a string, or leave it out`, show(fields["id"]))
	}
	added := pattern{name: name{label, id}, line: p.line}
	switch given := fields["pattern"].(type) {
	case string:
		added.phrase = given
	case []any:
		if added.steps, err = p.steps(given); err != nil {
			return err
		}
	default:
		return errors.New(`it has no "pattern" that is a string or a list of tokens; ` + giveLines)
	}
	if added.phrase == "" && len(added.steps) == 0 {
		return errors.New(`its "pattern" takes no tokens; give it some, or remove the line`)
	}
	p.list = append(p.list, added)
	return nil
}

// show returns the start of a value, as JSON.
func show(value any) string {
	encoded, _ := json.Marshal(value, json.Deterministic(true)) // it was decoded from JSON
	return fmt.Sprintf("%.60s", encoded)
}

// HasPhrases reports whether any pattern is a phrase, which needs a tokenizer.
func (p *Patterns) HasPhrases() bool {
	return slices.ContainsFunc(p.list, func(one pattern) bool { return one.phrase != "" })
}

// Attrs returns the stored attributes that the patterns test. Those that follow from a word's text are not among them.
func (p *Patterns) Attrs() (attrs document.AttrSet) {
	for _, c := range p.conditions {
		attrs |= c.field.column.Set()
	}
	return attrs
}

// Check returns an error if the patterns test an attribute that is not among the stored ones.
func (p *Patterns) Check(stored document.AttrSet) error {
	if stored.Has(document.Head) && stored.Has(document.Dep) {
		stored |= document.SentStart.Set()
	}
	for _, c := range p.conditions {
		if attr := c.field.column; attr.Set()&^stored != 0 {
			return fmt.Errorf("line %d: the pattern tests %s, which the documents do not have; %s", c.line, c.field.name, howToGet(attr))
		}
	}
	return nil
}

func howToGet(attr document.Attr) string {
	switch {
	case attr == document.Norm:
		return "test LOWER instead, or store them with NORM among --attrs"
	case attr == document.SentStart:
		return "store them with --sentences, or remove the test"
	case strings.HasPrefix(attr.String(), "ENT_"):
		return "use documents that have entities, or remove the test"
	default:
		return "use DocBins that a spaCy model has annotated, or a treebank, or test LOWER instead"
	}
}

// NeedsLanguage reports whether any pattern tests IS_STOP or LIKE_NUM, which depend on a language's lists of words.
func (p *Patterns) NeedsLanguage() bool {
	return slices.ContainsFunc(p.conditions, func(c condition) bool { return c.field.needsWordLists() })
}
