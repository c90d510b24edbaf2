package cut

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/corpuspack/corpuspack/internal/labels"
)

// offsetBytes is about what an offset adds to a piece's metadata.
const offsetBytes = len(`"` + labels.OffsetKey + `":12345}`)

// A placedMeta is a document's metadata, ready for each piece's offset.
type placedMeta struct {
	opening string // all but the offset and the closing brace
	base    int    // the document's own offset, if it is a piece already
}

func readPlacedMeta(meta string) (p placedMeta, _ error) {
	var fields map[string]json.RawMessage
	if strings.Contains(meta, labels.OffsetKey) && json.Unmarshal([]byte(meta), &fields) == nil && fields[labels.OffsetKey] != nil {
		if json.Unmarshal(fields[labels.OffsetKey], &p.base) != nil {
			return p, fmt.Errorf("its field %q is not a whole number, and a piece keeps its offset there; rename the field, or pass --no-meta", labels.OffsetKey)
		}
		meta = labels.Without(meta, labels.OffsetKey)
	}
	members := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(meta), "{"), "}")
	p.opening = "{"
	if strings.TrimSpace(members) != "" {
		p.opening += members + ","
	}
	return p, nil
}

func (p placedMeta) at(offset int) string {
	return fmt.Sprintf("%s%q:%d}", p.opening, labels.OffsetKey, p.base+offset)
}
