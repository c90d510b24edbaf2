package cut

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/internal/labels"
)

// offsetKey is the field of a piece's metadata that says where it starts in its document, in code points.
const offsetKey = "char_offset"

// A placedMeta is a document's metadata, ready for each piece's offset.
type placedMeta struct {
	opening string // all but the offset and the closing brace
	base    int    // the document's own offset, if it is a piece already
}

func readPlacedMeta(meta string) (p placedMeta, _ error) {
	var fields map[string]json.RawMessage
	if strings.Contains(meta, offsetKey) && json.Unmarshal([]byte(meta), &fields) == nil && fields[offsetKey] != nil {
		if json.Unmarshal(fields[offsetKey], &p.base) != nil {
			return p, fmt.Errorf("its field %q is not a whole number, and a piece keeps its offset there; rename the field, or pass --no-meta", offsetKey)
		}
		meta = labels.Without(meta, offsetKey)
	}
	members := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(meta), "{"), "}")
	if p.opening = "{"; strings.TrimSpace(members) != "" {
		p.opening += members + ","
	}
	return p, nil
}

func (p placedMeta) at(offset int) string {
	return fmt.Sprintf("%s%q:%d}", p.opening, offsetKey, p.base+offset)
}
