package input

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input/internal/csv"
	"github.com/corpuspack/corpuspack/input/internal/iob"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/wiki"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// Guess returns options that read the text and the labels at the start of the plan's first file, if its own options seem
// to miss some. They have been tried on those records. They are advice for a user, and nothing is ever read by them unasked.
func (p *Plan) Guess(ctx context.Context) (_ Options, found bool) {
	files, o := p.Files(), p.Options
	if len(files) == 0 || files[0].Stream || o.isShard(files[0]) || o.Format == Labelled {
		return o, false
	}
	g := guesser{ctx: ctx, file: files[0]}
	g.Options = Options{
		Format: o.Format, DocPer: o.DocPer, TextKey: o.TextKey, TextKeys: o.TextKeys, IDKey: o.IDKey, Columns: o.Columns,
		Encoding: o.Encoding, NoQuotes: o.NoQuotes, QuoteEscape: o.QuoteEscape, ReplaceInvalid: o.ReplaceInvalid, MaxDocSize: o.MaxDocSize,
	}
	if g.guessFormat(files) {
		g.guessFields()
	}
	if batch := g.try(g.Options); batch.Len() <= len(batch.Account.Skips) || isList(batch.Doc(0).Text()) {
		return o, false
	}
	sameText := g.Format == o.Format && g.TextKey == o.TextKey && slices.Equal(g.Columns, o.Columns) && (g.TokensKey == o.TokensKey || g.TokensKey == "")
	isKnown := func(key string) bool { return slices.Contains(g.labels().Keys(), key) }
	hasOtherKey := slices.ContainsFunc(o.labels().Keys(), func(key string) bool { return !isKnown(key) })
	missesLabels := g.labels().Any() && (!o.labels().Any() || hasOtherKey)
	return g.Options, !sameText || missesLabels
}

// A guesser improves its options step by step.
type guesser struct {
	Options
	ctx  context.Context
	file File
	// samples are the first records, with dotted keys for nested fields. names are those of the schema.
	samples []map[string]json.RawMessage
	names   map[string][]string
}

// sampleBytes is the size of a split whose first block, a quarter as large, is the sample.
const sampleBytes = 256 << 10

// firstBlock reads the first records with some options, and skips the bad ones. The block is empty if the file cannot be read.
func (g *guesser) firstBlock(o Options) *Block {
	o.SkipErrors, o.SplitSize, o.presentKeys = true, sampleBytes, o.labels().Keys()
	o.endsAtLongRecord = true
	if o.Validate() == nil {
		for block := range (Split{options: o, Files: []File{g.file}}).allBlocks(g.ctx) {
			if block != nil {
				return block
			}
		}
	}
	return &Block{}
}

// try reads the first records with some options.
func (g *guesser) try(o Options) *document.Batch {
	batch, _ := g.firstBlock(o).Batch() // errors are skipped
	return batch
}

// guessFormat reports whether the records have fields.
func (g *guesser) guessFormat(files []File) bool {
	s, err := openSource(g.ctx, g.file, g.Options, nil)
	if err != nil {
		return false
	}
	defer s.close()
	head, _ := s.text.Peek(headSize)
	isPlain := s.format == Text && g.Format == Auto
	switch {
	case isPlain && iob.Detect(head):
		g.Format, g.DocPer = IOB, PerFile
	case isPlain && wiki.Detect(head):
		g.Format, g.DocPer = Wiki, PerFile
	case (isPlain || s.format == CSV && g.try(g.Options).Len() == 0) && g.guessColumns(csv.FirstRows(head, g.csv()), isPlain):
		return true
	case isPlain:
		g.CatsFromFolder = g.file.folder() != files[len(files)-1].folder() && Options{CatsFromFolder: true}.checkFolders(files) == nil
	}
	return s.format.hasFields()
}

// guessColumns takes the first rows of a table in which the text's column has not been found, or of plain text that may be a table.
func (g *guesser) guessColumns(rows [][]string, isPlain bool) bool {
	if len(rows) == 0 {
		return false
	}
	lengths, text := make([]int, len(rows[0])), 0
	for _, row := range rows {
		for i, cell := range row {
			if lengths[i] += proseLength(cell); lengths[i] > lengths[text] {
				text = i
			}
		}
	}
	if slices.Contains(rows[0], defaultTextKey) && !isPlain {
		g.TextKey = defaultTextKey
		return true
	}
	label := slices.Index(lengths, slices.Min(lengths))
	labelsBelow := map[string]bool{}
	for _, row := range rows[1:] {
		labelsBelow[row[label]] = true
	}
	if hasFewLabels := len(rows) > 2 && 2*len(labelsBelow) <= len(rows); label == text || isPlain && !hasFewLabels {
		return false
	}
	isName := func(cell string) bool { return len(strings.Fields(cell)) < 3 && !strings.ContainsAny(cell, ".!?") }
	if isName(rows[0][text]) && !labelsBelow[rows[0][label]] && len(rows) > 1 {
		g.TextKey = rows[0][text]
		return true
	}
	g.TextKey, g.Columns = defaultTextKey, nil
	for i := range lengths {
		g.Columns = append(g.Columns, fmt.Sprint("column", i+1))
	}
	g.Columns[label], g.Columns[text] = "label", defaultTextKey
	return true
}

// isList reports whether a cell seems to hold a list, in JSON or as Python or NumPy prints one.
func isList(cell string) bool { return strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") }

// proseLength counts a cell that holds a list as short, since that is more likely to be labels than a text.
func proseLength(cell string) int {
	if isList(cell) {
		return len("[]")
	}
	return len(cell)
}

func (g *guesser) guessFields() {
	block := g.firstBlock(g.Options)
	for fields := range block.fields() {
		sample := map[string]json.RawMessage{}
		flatten(sample, "", jsonl.WithNulls(fields))
		g.samples = append(g.samples, sample)
	}
	if len(g.samples) == 0 {
		return
	} else if first := block.records[0]; first.loss == nil {
		g.names = first.names
	}
	g.guessText()
	g.guessSpans()
	g.guessCats()
}

func flatten(sample map[string]json.RawMessage, prefix string, object []byte) {
	const deepest = 2
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(object, &fields) // anything else has no fields
	for name, value := range fields {
		if sample[prefix+name] = value; strings.Count(prefix, ".") < deepest {
			flatten(sample, prefix+name+".", value)
		}
	}
}

// keys returns, in order, those at which some record has a value that starts with one of some bytes.
func (g *guesser) keys(starts string) []string {
	const most = 100
	found := map[string]bool{}
	for _, sample := range g.samples {
		for key, value := range sample {
			if strings.IndexByte(starts, value[0]) >= 0 && key != g.IDKey {
				found[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))[:min(len(found), most)]
}

var usualTokensKeys = []string{"tokens", "words", "token", "sentence", "text"}

// guessText takes the longest field, unless the text is where it is looked for or the records are of tokens.
func (g *guesser) guessText() {
	if g.try(g.Options).Len() > 0 {
		return
	}
	for _, key := range usualTokensKeys {
		if slices.Contains(g.keys("["), key) {
			g.TextKey, g.TokensKey = defaultTextKey, key
			return
		}
	}
	longest := 0
	for _, key := range g.keys(`"`) {
		length := 0
		for _, sample := range g.samples {
			length += proseLength(strings.Trim(string(sample[key]), `"`))
		}
		isTime := strings.HasSuffix(key, "_at")
		if key == defaultTextKey || strings.HasSuffix(key, "data."+defaultTextKey) {
			g.TextKey = key
			return
		} else if length > longest && !isTime && key != "file_upload" { // which is Label Studio's
			g.TextKey, longest = key, length
		}
	}
}

// guessSpans takes the first field that gives entities. Those that are named for entities come first, since chunks have such tags too.
func (g *guesser) guessSpans() {
	candidates := slices.DeleteFunc(g.keys(`["{`), func(key string) bool { return slices.Contains([]string{"predictions", "drafts", "chunk_tags"}, key) })
	rank := func(key string) int { return -strings.Count(key, "ner") - strings.Count(key, "ent") }
	slices.SortStableFunc(candidates, func(a, b string) int { return rank(a) - rank(b) })
	tokensKeys := []string{g.TokensKey}
	for _, key := range usualTokensKeys {
		if g.samples[0][key] != nil && !strings.EqualFold(key, g.TextKey) {
			tokensKeys = append(tokensKeys, key)
		}
	}
	tokensKeys = append(tokensKeys, g.TextKey) // its words may have a tag each
	for _, key := range candidates {
		for _, tokensKey := range tokensKeys {
			o := g.Options
			o.EntsKey, o.TokensKey = key, tokensKey
			if found := g.try(o).Labels(); slices.ContainsFunc(found, overlaps) {
				g.SpansKey, g.TokensKey = key, tokensKey
				return
			} else if slices.ContainsFunc(found, func(l document.Labels) bool { return len(l.Entities) > 0 }) {
				g.Options = o
				return
			}
		}
	}
}

func overlaps(l document.Labels) bool {
	for i := 1; i < len(l.Entities); i++ {
		if l.Entities[i].Start < l.Entities[i-1].End {
			return true
		}
	}
	return false
}

var usualCatsKeys = []string{
	"annotations", "completions", "accept", "cats", "label", "labels", "category", "categories", "class", "class index",
	"sentiment", "choice", "choices", "topic", "topics", "intent", "target",
}

// controlKeys returns one such as annotations.topic for each control in the first task of Label Studio's full export.
func (g *guesser) controlKeys() (keys []string) {
	var annotations []struct {
		Result []struct {
			Control string `json:"from_name"`
		}
	}
	_ = json.Unmarshal(g.samples[0]["annotations"], &annotations) // anything else has no controls
	for _, annotation := range annotations {
		for _, result := range annotation.Result {
			if key := "annotations." + result.Control; !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (g *guesser) guessCats() {
	for _, key := range slices.Concat(usualCatsKeys, g.controlKeys()) {
		field, _, _ := strings.Cut(key, ".")
		o := g.Options
		o.CatsKey, o.LabelNames = key, len(g.names[key]) > 0
		if isThere := func(sample map[string]json.RawMessage) bool { return sample[field] != nil }; !slices.ContainsFunc(g.samples, isThere) {
			continue
		}
		counts := map[string]int64{}
		for _, found := range g.try(o).Labels() {
			for _, cat := range found.Cats {
				counts[cat.Label]++
			}
		}
		if len(counts) > 0 {
			_, o.LabelSeparator = labels.Joined(counts)
			g.Options = o
			return
		}
	}
	isNoScore := func(key string) bool {
		return slices.ContainsFunc(g.samples, func(sample map[string]json.RawMessage) bool {
			return !slices.Contains([]string{"0", "1"}, strings.Trim(string(sample[key]), `"`))
		})
	}
	if columns := slices.DeleteFunc(g.keys(`"01`), isNoScore); len(columns) > 1 && len(g.samples) > 1 {
		g.CatsColumns = columns
	}
}
