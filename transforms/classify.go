package transforms

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/fasttext"
	"github.com/corpuspack/corpuspack/internal/storage"
)

func init() { RegisterStep(ClassifyOptions{}) }

// A Classifier is a fastText model, and the name of the metadata field for its label. The score goes in a field of that
// name with "_score" added.
type Classifier struct {
	Name  string
	Model string // the path of a .bin or .ftz file, which may be in an object store
}

// ClassifyOptions are a [Step] that adds each classifier's likeliest label and its score to the metadata.
// They replace any fields of the same names. Each process loads a model once.
type ClassifyOptions struct{ Classifiers []Classifier }

// Name returns "classify".
func (ClassifyOptions) Name() string { return "classify" }

// NeedsTokens returns false.
func (ClassifyOptions) NeedsTokens() bool { return false }

// Fields returns the names that the step adds to the metadata: each classifier's label, and then its score.
func (o ClassifyOptions) Fields() (names []string) {
	for _, c := range o.Classifiers {
		names = append(names, c.Name, c.Name+"_score")
	}
	return names
}

var classifierName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// isFieldName reports whether a classifier may add a field of this name. It may not if the name means something else in
// a record or in a condition, as id, in and null do.
func isFieldName(name string) bool {
	if !classifierName.MatchString(name) || name == "id" || name == "text" {
		return false
	}
	fields, _ := WhereOptions{Expression: name}.Fields()
	return len(fields) == 1
}

// Check refuses names that would clash, or that an expression could not use. It reads no model.
func (o ClassifyOptions) Check() error {
	for _, c := range o.Classifiers {
		if !isFieldName(c.Name) {
			return fmt.Errorf("--classify cannot add a field named %q; give a name of letters, digits and _ other than id, text, doc and the words of --where, as in lang=lid.176.bin", c.Name)
		} else if c.Model == "" || c.Model == storage.Stdin {
			return fmt.Errorf("--classify %s has no model; name a file, as in %[1]s=model.bin", c.Name)
		}
	}
	fields := o.Fields()
	for i, name := range fields {
		if slices.Contains(fields[:i], name) {
			return fmt.Errorf("--classify would add the field %s twice; give each model a name of its own", name)
		}
	}
	return nil
}

// Identity records each model's fingerprint.
func (o ClassifyOptions) Identity(ctx context.Context) (dataset.Settings, error) {
	models, err := o.loadModels(ctx)
	var given []string
	fingerprints := map[string]string{}
	for i, model := range models {
		c := o.Classifiers[i]
		given = append(given, c.Name+"="+fileName(c.Model))
		fingerprints["classifier "+c.Name] = model.Fingerprint()
	}
	return dataset.Settings{Options: map[string]any{"classify": given}, Fingerprints: fingerprints}, err
}

var errUserData = errors.New("it has user data of its own, to which --classify cannot add; pass --no-meta to drop that")

// Prepare loads the models.
func (o ClassifyOptions) Prepare(ctx context.Context) (Prepared, error) {
	models, err := o.loadModels(ctx)
	fields := o.Fields()
	return Prepared{Apply: func(batch *document.Batch) (*document.Batch, error) {
		for doc := range batch.Docs() {
			if doc.Extras().UserData != "" {
				return nil, recordError(doc, errUserData)
			}
		}
		var meta []byte
		var decoder jsontext.Decoder
		return batch.WithMeta(func(doc document.Doc) string {
			meta = appendOtherFields(append(meta[:0], '{'), doc.Meta(), fields, &decoder)
			for i, model := range models {
				meta = model.appendFields(meta, fields[2*i], fields[2*i+1], doc.Text())
			}
			meta[len(meta)-1] = '}'
			return string(meta)
		}), nil
	}}, err
}

// appendOtherFields appends the members of a metadata object, except those with the given names. Each has a comma after
// it.
func appendOtherFields(dst []byte, meta string, names []string, d *jsontext.Decoder) []byte {
	d.Reset(strings.NewReader(meta), jsontext.AllowDuplicateNames(true))
	_, _ = d.ReadToken() // metadata is a valid object, or empty
	for d.PeekKind() == '"' {
		start := len(dst)
		quoted, _ := d.ReadValue()
		name, _ := jsontext.AppendUnquote(nil, quoted)
		dst = append(append(dst, quoted...), ':')
		value, _ := d.ReadValue()
		dst = append(append(dst, value...), ',')
		if slices.Contains(names, string(name)) {
			dst = dst[:start]
		}
	}
	return dst
}

// A classifierFile is a model that reads its weights directly from its memory-mapped file.
type classifierFile struct {
	*fasttext.Classifier
	fingerprint func() string
	release     func() error
}

func (o ClassifyOptions) loadModels(ctx context.Context) (models []*classifierFile, _ error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	for _, c := range o.Classifiers {
		model, err := load(ctx, []string{c.Model}, nil, func() (*classifierFile, error) { return openClassifier(ctx, c.Model) })
		if err != nil {
			return nil, err
		}
		models = append(models, model)
	}
	return models, nil
}

func openClassifier(ctx context.Context, path string) (*classifierFile, error) {
	const remedy = "give --classify the path of a fastText classifier's .bin or .ftz file"
	if info, err := storage.Stat(ctx, path); err == nil && (info.Kind == storage.Folder || info.Kind == storage.Stream) {
		return nil, fmt.Errorf("%s: this is a folder or a pipe; %s", path, remedy)
	}
	data, release, err := storage.Map(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, remedy)
	}
	classifier, err := fasttext.Parse(data)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), release())
	}
	return &classifierFile{classifier, sync.OnceValue(func() string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }), release}, nil
}

func (f *classifierFile) Fingerprint() string { return f.fingerprint() }

func (f *classifierFile) Close() error { return f.release() }

// appendFields appends a text's label and score as members of a JSON object, each with a comma after it.
func (f *classifierFile) appendFields(dst []byte, labelName, scoreName, text string) []byte {
	dst = fmt.Appendf(dst, `"%s":`, labelName)
	prediction, ok := f.Predict(text)
	if ok {
		dst, _ = jsontext.AppendQuote(dst, prediction.Label) // it is valid UTF-8
	} else {
		dst = append(dst, "null"...)
	}
	score := strconv.FormatFloat(float64(prediction.Score), 'f', -1, 32)
	if !strings.Contains(score, ".") {
		score += ".0" // so that a reader of the field finds one type
	}
	return fmt.Appendf(dst, `,"%s":%s,`, scoreName, score)
}
