// Package tags finds the entities in a sequence of tags such as B-PER, I-PER and O.
//
// One set of rules reads IOB1, IOB2, BILUO, BIOES and BMES, so a scheme never has to be named.
package tags

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Outside is the tag of a token that is in no entity.
const Outside = "O"

// An Entity is the tokens from First up to End.
type Entity struct {
	First, End int
	Label      string
}

// Is reports whether a text is a tag.
func Is(text string) bool {
	return text == Outside || len(text) > 2 && strings.IndexByte("BIMLEUS", text[0]) >= 0 && (text[1] == '-' || text[1] == '_')
}

// Renames map labels to new ones. A label that is mapped to "" is left out.
type Renames map[string]string

// ParseRenames takes pairs such as PER=PERSON. The last = of each divides it.
func ParseRenames(pairs []string) (Renames, error) {
	renames := Renames{}
	for _, pair := range pairs {
		at := strings.LastIndexByte(pair, '=')
		if at <= 0 {
			return nil, fmt.Errorf("%q is not a pair; give each as OLD=NEW, or as OLD= to leave the label out", pair)
		}
		old, renamed := strings.TrimSpace(pair[:at]), strings.TrimSpace(pair[at+1:])
		if earlier, repeated := renames[old]; repeated && earlier != renamed {
			return nil, fmt.Errorf("%q is renamed to both %q and %q; keep one", old, earlier, renamed)
		}
		renames[old] = renamed
	}
	return renames, nil
}

// Apply returns a label's new name, or else the label.
func (r Renames) Apply(label string) string {
	if renamed, found := r[label]; found {
		return renamed
	}
	return label
}

// ofEntity is [Renames.Apply] for the label in a tag. Under a pair that makes a tag, such as PER=I-PER, it is that tag's label.
func (r Renames) ofEntity(label string) string {
	switch renamed, found := r[label]; {
	case !found:
		return label
	case renamed == Outside:
		return ""
	case strings.HasPrefix(renamed, "I-") || strings.HasPrefix(renamed, "B-"):
		return renamed[2:]
	default:
		return renamed
	}
}

// ErrNoTag is in the error for a text that is not a tag.
var ErrNoTag = errors.New("is not a tag")

// Entities returns the entities in a sequence of tags, under their new names. It reuses the memory of reused.
// An error starts with the bad tag, and at is that tag's index.
// Renames also apply to whole texts that are not tags, so that a user can make tags of them.
func Entities(reused []Entity, sequence []string, renames Renames) (entities []Entity, at int, _ error) {
	entities, previous := reused[:0], Outside
	for i, tag := range sequence {
		if !Is(tag) {
			tag = renames.Apply(tag)
		}
		if !Is(tag) {
			return nil, i, fmt.Errorf("%.60q %w such as O, B-PER or I-PER; correct it, or make it one, as --rename-labels PER=I-PER does", sequence[i], ErrNoTag)
		}
		if tag == Outside {
			previous = tag
			continue
		}
		hasSameLabel := previous != Outside && previous[2:] == tag[2:]
		goesOn := hasSameLabel && strings.IndexByte("IMLE", tag[0]) >= 0
		switch {
		case goesOn && strings.IndexByte("LUS", previous[0]) >= 0:
			return nil, i, fmt.Errorf("%.60q continues an entity that %.60q has ended; correct one of them", tag, previous)
		case goesOn && previous[0] != 'E': // a scheme that marks only ends starts its next entity with I or E
			entities[len(entities)-1].End++
		default:
			entities = append(entities, Entity{i, i + 1, renames.ofEntity(tag[2:])})
		}
		previous = tag
	}
	return slices.DeleteFunc(entities, func(e Entity) bool { return e.Label == "" }), 0, nil
}
