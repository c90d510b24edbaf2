package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/pipeline"
	"github.com/corpuspack/corpuspack/vectors"
)

func addInputFlags(flags *pflag.FlagSet, o *input.Options) {
	flags.StringVar((*string)(&o.Format), "input-format", string(input.Auto), "the `FORMAT` of the files: auto, text, jsonl, labelled, json, csv, parquet, arrow, wet, wiki, conllu, iob, docbin or pack")
	flags.StringVar((*string)(&o.DocPer), "doc-per", string(input.PerFile), "in plain text, the `UNIT` that is one document: file, line or paragraph")
	flags.StringVar(&o.TextKey, "text-key", "text", "the `KEY` or column of the text; dots reach nested fields")
	addListFlag(flags, &o.TextKeys, "text-keys", "join the text from a `LIST` of fields such as title,body, with a blank line between them")
	flags.Var((*nonEmpty)(&o.TokensKey), "tokens-key", "the `KEY` or column of tokens to take as they are, aligned with the text if there is one")
	flags.StringVar(&o.IDKey, "id-key", "id", "the `KEY` or column of the id; a record without it gets FILE:LINE")
	flags.BoolVar(&o.NoMeta, "no-meta", false, "drop the other fields, instead of keeping them as metadata")
	addListFlag(flags, &o.Columns, "columns", "the names for a table without a header, as a `LIST` such as label,title,text; in iob, which columns are the word, pos and tag")
	flags.Var((*positive)(&o.SentencesPerDoc), "sentences-per-doc", "in iob, put up to `N` sentences in a document (default: those up to each -DOCSTART-, or else one)")
	flags.BoolVar(&o.NoQuotes, "no-quotes", false, "in CSV or TSV, take a quote as a character like any other")
	flags.Var((*nonEmpty)(&o.QuoteEscape), "quote-escape", "in CSV or TSV, the `STYLE` of a quote inside quotes: backslash, as Spark writes it, or double")
	flags.Var((*nonEmpty)(&o.Encoding), "encoding", "the `NAME` of the encoding of text and CSV without a byte order mark, such as windows-1252 (default: UTF-8)")
	flags.Var(failOr{"replace", &o.ReplaceInvalid}, "invalid", "the `ACTION` for bad bytes and lone surrogates: fail, or replace them with U+FFFD")
	flags.Var(failOr{"skip", &o.SkipErrors}, "on-error", "the `ACTION` for a bad record: fail, or skip and list it")
	o.MaxDocSize = input.DefaultMaxDocSize
	flags.Var((*byteSize)(&o.MaxDocSize), "max-doc-size", "the most bytes in one record")
	flags.Func("limit", "read only the first `N` documents", func(text string) error {
		var n positive
		err := n.Set(text)
		o.Limit = int64(n)
		return err
	})
}

func addTokenizerFlags(flags *pflag.FlagSet, o *pipeline.Options) {
	o.Tokenizer = pipeline.DefaultTokenizer
	flags.Var((*nonEmpty)(&o.Tokenizer), "tokenizer", "the `RULES`: one of 76 languages, such as de or xx, or the path of a spaCy model, its tokenizer file, or a folder of rules")
	flags.Var((*nonEmpty)(&o.Lexicon), "lexicon", "a saved lexicon's `FILE`, whose words get the norms that were set in it")
	flags.BoolVar(&o.Sentences, "sentences", false, "mark where sentences start, as spaCy's Sentencizer does")
}

func addMaxRowsFlag(flags *pflag.FlagSet, o *vectors.Options) {
	flags.Var((*positive)(&o.MaxRows), "max-rows", "keep only the first `N` rows of the table")
}

func addFallbackFlag(flags *pflag.FlagSet, lower *bool) {
	flags.Func("vectors-fallback", "give `lower` to try a word that has no row again in lower case", func(value string) error {
		*lower = value == "lower"
		if !*lower {
			return errors.New("the only fallback is lower")
		}
		return nil
	})
}
