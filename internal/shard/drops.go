package shard

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/escape"
)

// Drops are dropped documents as the lines of a folder's list. A job may drop most of its
// input, so each batch's are encoded once, by a worker, and only copied after that.
type Drops struct {
	Lines  [][]byte // of each batch that has any
	Counts document.DropCounts
}

func encodeDrops(drops []document.Drop) Drops {
	if len(drops) == 0 {
		return Drops{}
	}
	lines := appendDrop(nil, &drops[0])
	lines = append(make([]byte, 0, (len(lines)+8)*len(drops)), lines...)
	for i := 1; i < len(drops); i++ {
		lines = appendDrop(lines, &drops[i])
	}
	return Drops{[][]byte{lines}, document.CountDrops(drops)}
}

// Size returns the bytes of the lines.
func (d Drops) Size() (bytes int64) {
	for _, lines := range d.Lines {
		bytes += int64(len(lines))
	}
	return bytes
}

func (d *Drops) add(next Drops) {
	d.Lines, d.Counts = append(d.Lines, next.Lines...), d.Counts.Plus(next.Counts)
}

// appendDrop gives the JSON that the type's tags describe, without the cost of reflection.
func appendDrop(dst []byte, d *document.Drop) []byte {
	start := len(dst)
	dst = appendQuoted(append(dst, `{"id":`...), d.ID)
	dst = appendQuoted(append(dst, `,"step":`...), d.Step)
	dst = appendQuoted(append(dst, `,"reason":`...), d.Reason)
	dst = appendIfSet(dst, `,"kept":`, d.Kept)
	if d.OtherLabels {
		dst = append(dst, `,"other_labels":true`...)
	}
	dst = appendIfSet(dst, `,"match":`, d.Match)
	dst = appendIfSet(dst, `,"match_file":`, d.MatchFile)
	dst = appendIfSet(dst, `,"text_hash":`, d.TextHash)
	return append(escape.JSON(dst, start), "}\n"...)
}

func appendIfSet(dst []byte, name, value string) []byte {
	if value == "" {
		return dst
	}
	return appendQuoted(append(dst, name...), value)
}

func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // it puts U+FFFD for what is not UTF-8
	return dst
}
