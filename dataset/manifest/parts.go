package manifest

import "github.com/corpuspack/corpuspack/internal/layout"

// The folders inside that of a job with a held-out set.
const (
	Train = "train"
	Dev   = "dev"
)

// PartNames returns [Train] and [Dev].
func PartNames() []string { return []string{Train, Dev} }

// A Part is an output folder inside another. The outer one has no shards of its own.
type Part struct {
	Name      string `json:"name"`
	Documents int64  `json:"documents"`
	Tokens    int64  `json:"tokens"`
	TextBytes int64  `json:"text_bytes"`
}

// HasParts reports whether the job holds out a set, and so writes two folders inside its own.
func (s Settings) HasParts() bool {
	return s.Options[layout.HoldoutOption] != nil && s.Options[layout.PartOption] == nil
}
