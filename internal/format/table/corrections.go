package table

import (
	"encoding/json"
	"errors"
)

// corrections hold the metadata of the documents whose rows do not give it back byte for byte, by their
// numbers in the block. A line of JSON respaces metadata and may move its fields, and Parquet has {} for none.
type corrections map[int]string

// appendTo appends the corrections, if there are any, as compressed JSON in a skippable frame.
func (c corrections) appendTo(dst []byte) ([]byte, chunk) {
	if len(c) == 0 {
		return dst, chunk{}
	}
	plain, _ := json.Marshal(c) // its strings are UTF-8, and it sorts the keys
	start := len(dst)
	dst = appendSkippable(dst, compress(nil, plain))
	return dst, chunk{Bytes: int64(len(dst) - start), Plain: int64(len(plain))}
}

func readCorrections(frame []byte, plainSize int64) (c corrections, _ error) {
	if len(frame) == 0 {
		return nil, nil
	}
	compressed, ok := cutSkippable(frame)
	if !ok {
		return nil, errors.New("a block's corrections are not in a frame")
	}
	plain, err := decompress(compressed, plainSize)
	if err == nil {
		err = json.Unmarshal(plain, &c)
	}
	return c, err
}
