package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/input/internal/csv"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/internal/layout"
)

// A Format is a kind of input file.
type Format string

// The input formats.
const (
	Auto  Format = "auto" // by each file's content, then its name
	Text  Format = "text"
	JSONL Format = "jsonl" // of texts, or of lists of tokens
	// Labelled is JSON Lines as cat prints them with labels. It is never detected.
	Labelled Format = "labelled"
	JSON     Format = "json" // arrays of objects, or objects that span lines
	CSV      Format = "csv"  // with any usual separator
	Parquet  Format = "parquet"
	WET      Format = "wet"
	CoNLLU   Format = "conllu"
	IOB      Format = "iob"   // tokens with entity tags, in columns or as word|tag
	Arrow    Format = "arrow" // a stream, as Hugging Face saves it, or a Feather file
	Wiki     Format = "wiki"  // WikiExtractor's articles
	// These two are shards, whose documents keep their tokens.
	DocBin Format = dataset.DocBin
	Pack   Format = dataset.Pack

	// These are only ever detected.
	tarArchive Format = "tar"
	zipArchive Format = "zip"
	binary     Format = "binary"
)

var formats = []Format{Auto, Text, JSONL, Labelled, JSON, CSV, Parquet, Arrow, WET, Wiki, CoNLLU, IOB, DocBin, Pack}

// hasFields reports whether the format's records are objects, and not just texts or tokens.
func (f Format) hasFields() bool { return f != Text && f != CoNLLU && f != IOB }

// A DocPer says what makes one document in plain text.
type DocPer string

// The units of plain text. Blank lines are not documents.
const (
	PerFile      DocPer = "file"
	PerLine      DocPer = "line"
	PerParagraph DocPer = "paragraph"
)

// DefaultMaxDocSize is the default of [Options].MaxDocSize: 256 MB.
const DefaultMaxDocSize = layout.DefaultMaxDocSize

// largestMaxDocSize is what the tokenizer and a pack's record can take.
const largestMaxDocSize = 1_000_000_000

const defaultTextKey, defaultIDKey = "text", "id"

// Options say how to read the input. The zero value of each field is its default.
type Options struct {
	Format  Format // default Auto
	DocPer  DocPer // default PerFile
	TextKey string // the field or column with the text; default "text". Dots reach nested fields.
	IDKey   string // that with the id; default "id"
	NoMeta  bool   // drop the others, instead of keeping them as metadata
	// TextKeys, if there are any, are fields that are joined into the text, with a blank line between them. The first is the TextKey.
	TextKeys []string
	// TokensKey is a field whose tokens are taken as they are, and aligned with the text if there is one.
	TokensKey string
	// Columns name those of CSV without a header. If the Format is IOB, they say which are the word, pos, tag and sentence.
	Columns []string
	// SentencesPerDoc, unless it is 0, is the most sentences of IOB in a document. By default -DOCSTART- divides a file that has it, and otherwise each sentence is a document.
	SentencesPerDoc int
	// CatsKey and EntsKey are the fields or columns with a document's categories and its entities, if it has those.
	CatsKey, EntsKey string
	// SpansKey is like EntsKey, for spans that may overlap. They become doc.spans["sc"].
	SpansKey string
	// CatsColumns are fields that each hold the score of the category of that name. CatsFromFolder takes
	// a document's category from the folder that holds its file. Either takes the place of CatsKey.
	CatsColumns    []string
	CatsFromFolder bool
	// Labels, if there are any, are all the categories that a record may have.
	Labels []string
	// LabelSeparator, unless it is empty, divides a category of CatsKey into several.
	LabelSeparator string
	// RenameLabels are pairs such as PER=PERSON. One such as MISC= leaves the label out.
	RenameLabels []string
	// LabelNames replaces the numbers of categories and spans with the names in Hugging Face's schema.
	LabelNames bool
	// TagNames name the tags that are numbers, from 0. By default the schema does.
	TagNames []string
	// NoQuotes makes a quote in CSV a character like any other.
	NoQuotes bool
	// QuoteEscape says how a quoted cell of CSV holds a quote: "double", or "backslash" as Spark writes it.
	// By default quotes are doubled, and a row that seems to use backslashes is bad.
	QuoteEscape string
	// Encoding is that of plain text, CSV, CoNLL-U, IOB and articles without a byte order mark, by a name that browsers know. The default is UTF-8.
	Encoding string
	// ReplaceInvalid puts U+FFFD for bad bytes and lone surrogates, which otherwise make a record bad.
	ReplaceInvalid bool
	// SkipErrors enters a bad record, or the rest of a broken file, in its batch's account, instead of failing.
	SkipErrors bool
	// MaxDocSize is the most bytes that a record may have.
	MaxDocSize int64
	// Limit, unless it is 0, is how many documents to read, from the start. They are one split.
	Limit int64
	// SplitSize is the most text that a split should hold, where files can be divided. The default is [dataset.DefaultShardSize].
	SplitSize int64
	// Exclude is a folder that is never read: the job's output.
	Exclude string

	// presentKeys are the keys of labels that the plan has found in some record.
	presentKeys []string
	// endsAtLongRecord ends the reading at a record over MaxDocSize. Skipping that would read all of it, however long it is.
	endsAtLongRecord bool
}

var units = map[DocPer]plaintext.Unit{PerFile: plaintext.File, PerLine: plaintext.Line, PerParagraph: plaintext.Paragraph}

func (o Options) withDefaults() Options {
	o.Format = cmp.Or(o.Format, Auto)
	o.DocPer = cmp.Or(o.DocPer, PerFile)
	o.TextKey = cmp.Or(o.TextKey, defaultTextKey)
	if len(o.TextKeys) > 0 && o.TextKey == defaultTextKey {
		o.TextKey = o.TextKeys[0]
	}
	o.IDKey = cmp.Or(o.IDKey, defaultIDKey)
	o.SplitSize = cmp.Or(o.SplitSize, dataset.DefaultShardSize)
	o.MaxDocSize = cmp.Or(o.MaxDocSize, DefaultMaxDocSize)
	o.Labels = slices.Compact(slices.Sorted(slices.Values(o.Labels)))
	if chosen, err := o.encoding(); err == nil && chosen == nil {
		o.Encoding = ""
	} else if err == nil {
		o.Encoding, _ = htmlindex.Name(chosen) // so that all its names are one job
	}
	return o
}

// encoding returns the encoding that the options name, or nil for UTF-8.
func (o Options) encoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return nil, nil
	}
	chosen, err := htmlindex.Get(strings.Replace(strings.ToLower(o.Encoding), "latin-", "latin", 1))
	if err != nil || chosen == encoding.Replacement {
		return nil, fmt.Errorf("--encoding %q is not known; give a name such as windows-1252, latin1, macintosh, koi8-r, shift_jis, gb18030 or utf-16le", o.Encoding)
	} else if chosen == unicode.UTF8 {
		return nil, nil
	}
	return chosen, nil
}

// Validate reports an option that no input could satisfy.
func (o Options) Validate() error {
	o = o.withDefaults()
	_, knownUnit := units[o.DocPer]
	switch {
	case !slices.Contains(formats, o.Format):
		return fmt.Errorf("--input-format %q is not known; choose from %v", o.Format, formats)
	case !knownUnit:
		return fmt.Errorf("--doc-per %q is not known; use file, line or paragraph", o.DocPer)
	case !slices.Contains([]string{"", csv.Backslash, csv.Double}, o.QuoteEscape):
		return fmt.Errorf("--quote-escape %q is not known; use backslash or double", o.QuoteEscape)
	case o.QuoteEscape != "" && o.NoQuotes:
		return errors.New("--quote-escape is for cells in quotes, and --no-quotes says that there are none; leave one out")
	case o.Format == Labelled && (o.TextKey != defaultTextKey || o.IDKey != defaultIDKey):
		return fmt.Errorf("--input-format %s has fields of fixed names; leave out --text-key and --id-key", Labelled)
	case o.TextKey == o.IDKey:
		return fmt.Errorf("--text-key and --id-key are both %q; name two different fields", o.TextKey)
	case o.SplitSize < 0 || o.Limit < 0:
		return fmt.Errorf("the size is %d and the limit %d; neither can be negative", o.SplitSize, o.Limit)
	case o.MaxDocSize < 0 || o.MaxDocSize > largestMaxDocSize:
		return fmt.Errorf("--max-doc-size is %d bytes; give at most 1GB", o.MaxDocSize)
	}
	_, err := o.encoding()
	return cmp.Or(err, o.checkFields(), o.checkLabels())
}

// checkFields validates the options that say where the text and the tokens are.
func (o Options) checkFields() error {
	isJoined := len(o.TextKeys) > 0
	textColumns := slices.Concat([]string{o.TextKey}, o.TextKeys)
	isColumn := func(key string) bool {
		return key != "" && slices.ContainsFunc(o.Columns, func(name string) bool { return strings.EqualFold(name, key) })
	}
	switch {
	case isJoined && o.TextKey != o.TextKeys[0]:
		return errors.New("--text-keys takes the place of --text-key; leave one out")
	case slices.Contains(o.TextKeys, "") || slices.Contains(o.TextKeys, o.IDKey) || hasRepeats(o.TextKeys):
		return errors.New("--text-keys must name different fields, and not that of the id, as in title,body")
	case isJoined && (o.TokensKey != "" || o.labels().HasSpans()):
		return errors.New("--text-keys makes a new text, which given tokens and offsets would not fit; leave it out, or --tokens-key, --ents-key and --spans-key")
	case o.Format == Labelled && o.TokensKey != "":
		return fmt.Errorf("--input-format %s has fields of fixed names; leave out --tokens-key", Labelled)
	case o.TokensKey == o.IDKey:
		return fmt.Errorf("--tokens-key and --id-key are both %q; name two different fields", o.IDKey)
	case o.SentencesPerDoc < 0 || o.SentencesPerDoc > 0 && o.Format != Auto && o.Format != IOB:
		return errors.New("--sentences-per-doc takes a number from 1, and is for --input-format iob")
	case o.Format == IOB:
		return iob.CheckColumns(o.Columns)
	case len(o.Columns) == 0:
	case o.Format != Auto && o.Format != CSV:
		return errors.New("--columns is for --input-format csv and iob; leave it out")
	case hasRepeats(o.Columns):
		return errors.New("--columns has a name twice; give each column its own, or leave it empty")
	case !isColumn(o.TokensKey) && slices.ContainsFunc(textColumns, func(key string) bool { return !isColumn(key) }):
		return fmt.Errorf("--columns lacks a column of the text, which is %s; name it so, or pass --text-key, or --input-format iob for a token a line", strings.Join(slices.Compact(textColumns), " and "))
	}
	return nil
}

// hasRepeats reports whether a name that is not empty comes twice.
func hasRepeats(names []string) bool {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return name == "" })
	return len(slices.Compact(slices.Clone(sorted))) < len(sorted)
}

// unit returns what makes one record in a file of this format, if it is read by lines.
func (o Options) unit(format Format) plaintext.Unit {
	switch format {
	case Text:
		return units[o.DocPer]
	case CoNLLU:
		return plaintext.Paragraph
	default:
		return plaintext.Line
	}
}

func (o Options) csv() csv.Options {
	return csv.Options{
		TextKey: o.TextKey, IDKey: o.IDKey, TokensKey: o.TokensKey, OtherKeys: append(slices.Clip(o.TextKeys), o.TokensKey), Columns: o.Columns,
		NoQuotes: o.NoQuotes, QuoteEscape: o.QuoteEscape, Limit: int(o.MaxDocSize),
	}
}
