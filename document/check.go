package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// CheckTokens returns an error unless the batch has token columns that fit its
// documents, each other, their table and its vectors.
func (b *Batch) CheckTokens() error {
	t := b.tokens
	if t == nil || t.Lexemes == nil {
		return errors.New("the batch has no tokens; tokenize it first")
	}
	total := 0
	if len(t.Ends) > 0 {
		total = int(t.Ends[len(t.Ends)-1])
	}
	fitsDocuments := len(t.Ends) == b.Len() && (t.Extras == nil || len(t.Extras) == b.Len())
	fitsTokens := slices.IsSorted(t.Ends) && len(t.Words) == total && len(t.Norms) == total && len(t.Spaces) == total
	if !fitsDocuments || !fitsTokens {
		return errors.New("the batch's token columns differ in length from each other or from its documents")
	}
	limit := uint32(t.Lexemes.Len())
	for i, word := range t.Words {
		if word == 0 || word >= limit || t.Norms[i] >= limit {
			return fmt.Errorf("token %d of the batch is not in its table of lexemes", i)
		}
	}
	for attr, column := range t.Annotations {
		isAnnotation := attr.Set() != 0 && attr != Norm
		isInTable := attr.IsNumber() || len(column) == 0 || slices.Max(column) < limit
		if !isAnnotation || len(column) != total || !isInTable {
			return fmt.Errorf("the batch's column for %v is not an annotation, has the wrong length, or is not in its table of lexemes", attr)
		}
	}
	return b.checkVectors()
}

// CheckAnnotations returns an error if spaCy would refuse one of the document's heads,
// entity marks or spans. Its batch must have passed [Batch.CheckTokens].
func (d Doc) CheckAnnotations() error {
	t := d.batch.tokens
	start, end := d.bounds()
	if heads := t.Column(Head); heads != nil {
		for i, offset := range heads[start:end] {
			if head := i + int(int32(offset)); head < 0 || head >= end-start {
				return fmt.Errorf("the head of token %d is token %d, outside its %d tokens", i+1, head+1, end-start)
			}
		}
	}
	if marks := t.Column(EntIOB); marks != nil {
		if i := slices.IndexFunc(marks[start:end], func(mark uint32) bool { return mark > IOBBegin }); i >= 0 {
			return fmt.Errorf("the ENT_IOB of token %d is %d, and can only be from 0 to 3", i+1, marks[start+i])
		}
	}
	for _, group := range d.Extras().SpanGroups {
		for _, span := range group.Spans {
			if span.Start < 0 || span.Start > span.End || int(span.End) > end-start {
				return fmt.Errorf("the span group %.40q has the span [%d:%d], outside its %d tokens", group.Name, span.Start, span.End, end-start)
			}
		}
	}
	return nil
}

// Check returns an error unless the id and the text are UTF-8, and the metadata is empty or a JSON object.
func (r Record) Check() error {
	if !utf8.ValidString(r.ID) || !utf8.ValidString(r.Text) || !utf8.ValidString(r.Meta) {
		return errors.New("it is not valid UTF-8; decode it, or mend it with strings.ToValidUTF8")
	}
	if r.Meta != "" && (!strings.HasPrefix(strings.TrimSpace(r.Meta), "{") || !json.Valid([]byte(r.Meta))) {
		return errors.New("its metadata is not a JSON object; make it one, or empty")
	}
	return nil
}
