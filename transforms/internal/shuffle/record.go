package shuffle

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"slices"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/extsort"
	"github.com/corpuspack/corpuspack/internal/view"
)

// A record is an encoded document with its key. [document.Doc.MarshalBinary] would take many times the size of a short one.
type record struct {
	key uint64
	doc []byte
}

// bytesPerRecord is about the memory that a record takes besides its document.
const bytesPerRecord = 64

var recordFormat = extsort.Format[record]{
	Compare: func(a, b record) int { return cmp.Compare(a.key, b.key) },
	Append: func(dst []byte, r record) []byte {
		return extsort.AppendString(binary.AppendUvarint(dst, r.key), view.String(r.doc))
	},
	Decode: func(d *extsort.Decoder) record { return record{d.Uvarint(), d.Bytes()} },
	Size:   func(r record) int { return bytesPerRecord + len(r.doc) },
}

// appendDoc encodes a tokenized document: first what [decodeHead] reads, and then what [decodeTokens] reads.
func appendDoc(dst []byte, doc document.Doc) ([]byte, error) {
	extras := doc.Extras()
	var spans bytes.Buffer
	if len(extras.SpanGroups) > 0 {
		if err := gob.NewEncoder(&spans).Encode(extras.SpanGroups); err != nil {
			return nil, err
		}
	}
	dst = binary.AppendUvarint(dst, uint64(len(doc.Text())))
	for _, field := range []string{doc.ID(), doc.Meta(), extras.Cats, extras.UserData, spans.String()} {
		dst = extsort.AppendString(dst, field)
	}
	dst = append(dst, bit(extras.UnknownSpaces), bit(extras.OwnUserData))

	batch, _ := doc.Batch()
	attrs := batch.Tokens().Attrs() &^ document.Norm.Set()
	annotations := slices.Collect(attrs.All())
	dst = binary.AppendUvarint(dst, uint64(attrs))
	for i, token := range doc.Tokens() {
		dst = append(extsort.AppendString(extsort.AppendString(dst, token.Text), token.Norm), bit(token.Space))
		for _, attr := range annotations {
			if attr.IsNumber() {
				dst = binary.AppendUvarint(dst, uint64(uint32(doc.Number(attr, i))))
			} else {
				dst = extsort.AppendString(dst, doc.Value(attr, i))
			}
		}
	}
	return dst, nil
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// A head is all of a document but its tokens.
type head struct {
	textBytes int
	id, meta  string
	extras    document.Extras
}

func decodeHead(d *extsort.Decoder) (h head, err error) {
	h.textBytes = int(d.Uvarint())
	h.id, h.meta = view.String(d.Bytes()), view.String(d.Bytes())
	h.extras.Cats, h.extras.UserData = string(d.Bytes()), string(d.Bytes()) // a builder keeps the extras, and copies the rest
	if spans := d.Bytes(); len(spans) > 0 {
		err = gob.NewDecoder(bytes.NewReader(spans)).Decode(&h.extras.SpanGroups)
	}
	h.extras.UnknownSpaces, h.extras.OwnUserData = d.Uvarint() == 1, d.Uvarint() == 1
	return h, err
}

// decodeTokens adds the tokens to a builder's open document.
func decodeTokens(d *extsort.Decoder, builder *document.Builder) {
	annotations := slices.Collect(document.AttrSet(d.Uvarint()).All())
	for len(*d) > 0 {
		builder.Add(document.Token{Text: view.String(d.Bytes()), Norm: view.String(d.Bytes()), Space: d.Uvarint() == 1})
		for _, attr := range annotations {
			if attr.IsNumber() {
				builder.SetNumber(attr, int(d.Uvarint()))
			} else {
				builder.Set(attr, view.String(d.Bytes()))
			}
		}
	}
}
