package layout

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/corpuspack/corpuspack/internal/storage"
)

const (
	// DedupOption has the method by which a job finds duplicates.
	DedupOption = "dedup"
	// ComparisonName holds a [Comparison] until the job is finished.
	ComparisonName = ".comparison.json"
	// LinksPrefix starts the names of the files in which workers leave the links between duplicates.
	LinksPrefix = ".links-"
)

// The names of the files of a job that finds duplicates.
var (
	SignaturesPattern = regexp.MustCompile(`^(signatures|copies)-\d{8,}\.bin$`)
	linksPattern      = regexp.MustCompile(`^` + regexp.QuoteMeta(LinksPrefix) + `[A-Z2-7]{26}$`)
)

// SignaturesName returns the name of the file with the signatures of a split's documents.
func SignaturesName(split int) string { return fmt.Sprintf("signatures-%08d.bin", split) }

// CopiesName returns the name of the file that lists the copies of the job, or the append, that starts at a split.
func CopiesName(firstSplit int) string { return fmt.Sprintf("copies-%08d.bin", firstSplit) }

// IsDedupFile reports whether a job that finds duplicates gives this name to a file.
func IsDedupFile(name string) bool {
	return name == ComparisonName || SignaturesPattern.MatchString(name) || linksPattern.MatchString(name)
}

// A Comparison is what the search for duplicates leaves for the rest of its job. It is committed after the files that it lists.
type Comparison struct {
	// Signatures has a file for each of the job's splits.
	Signatures []File
	Copies     File
	// OtherLabels counts the copies whose labels are not those of the document that is kept. The ids are those of the first.
	OtherLabels    int64
	CopyID, KeptID string
}

// Files returns the signatures, and then the copies.
func (c *Comparison) Files() []File {
	return append(slices.Clip(c.Signatures), c.Copies)
}

// Commit writes the comparison to a folder that is not finished.
func (c *Comparison) Commit(ctx context.Context, folder string) error {
	return CommitUnfinished(ctx, folder, ComparisonName, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
}

// ReadComparison reads a folder's comparison. If it has none, the error is [io/fs.ErrNotExist].
func ReadComparison(ctx context.Context, folder string) (*Comparison, error) {
	path := storage.Join(folder, ComparisonName)
	file, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	c := &Comparison{}
	if json.Unmarshal(file, c) != nil || !SignaturesPattern.MatchString(c.Copies.Name) {
		return nil, fmt.Errorf("%s: this work file is damaged; remove it, and run the job again", path)
	}
	return c, nil
}
