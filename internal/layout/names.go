// Package layout has the names of an output folder's files and options, and commits those files.
// The packages that write a folder and those that read one share it.
package layout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// The names in an output folder, besides those of shards and of the files that go with each.
const (
	ManifestName   = "manifest.json"
	CodebookName   = format.CodebookName
	SkippedName    = "skipped.jsonl"
	DroppedName    = "dropped-documents.jsonl"
	VocabularyName = "vocabulary.jsonl"
	// BegunName holds a manifest without shards while a job is under way.
	BegunName = ".begun.json"
	// RunName holds the id of the run that may write to the folder.
	RunName = ".run.json"
	// StatusPrefix starts the names of the files in which workers leave their progress and the faults that they find.
	StatusPrefix = ".run-"
	// ReplacedName holds the manifest of a job whose files are being removed.
	ReplacedName = ".replaced.json"
	// FoundLabelsName is a list that a first pass leaves for the process that started it.
	FoundLabelsName = ".labels"
	// SpoolPrefix starts the names of copies of streams.
	SpoolPrefix = ".input-"
	// Unshuffled is a folder with the documents of a shuffle in input order, until the job is finished.
	Unshuffled = ".unshuffled"
	// DealtPrefix starts the names of the shuffle's work files, which lie in Unshuffled.
	DealtPrefix = ".dealt-"
	// CountsPrefix starts the names of the files in which the workers of a first pass leave their counts of words or labels.
	CountsPrefix = ".counts-"
)

const stemPattern = `part-(\d{8,})-(\d{5,})`

// The names that have numbers in them.
var (
	shardPattern  = regexp.MustCompile(`^` + stemPattern + `(\..*)$`)
	BesidePattern = regexp.MustCompile(`^` + stemPattern + `\.((vectors|rows|offsets)\.npy|ids\.jsonl)$`)
	RecordPattern = regexp.MustCompile(`^\.` + stemPattern + `\.record$`)
	SpoolPattern  = regexp.MustCompile(`^` + regexp.QuoteMeta(SpoolPrefix) + `\d+$`)
	DealtPattern  = regexp.MustCompile(`^` + regexp.QuoteMeta(DealtPrefix) + `\d+$`)
	CountsPattern = regexp.MustCompile(`^` + regexp.QuoteMeta(CountsPrefix) + `[A-Z2-7]{26}$`)
)

// IsShard reports whether jobs give this name to a shard, of any format.
func IsShard(name string) bool {
	groups := shardPattern.FindStringSubmatch(name)
	return groups != nil && groups[3] == format.InfoOfPath(name).Extension
}

// PlaceOf returns the split and the number in a name that [IsShard] accepts.
func PlaceOf(name string) []int {
	groups := shardPattern.FindStringSubmatch(name)
	split, _ := strconv.Atoi(groups[1]) // too many digits give the largest int
	number, _ := strconv.Atoi(groups[2])
	return []int{split, number}
}

// IsStandalone reports whether a path has an extension that makes a file a shard wherever it is.
func IsStandalone(path string) bool { return format.InfoOfPath(path).Standalone }

// IsJobFile reports whether jobs give this name to a file. That does not prove that a job wrote it.
func IsJobFile(name string) bool {
	fixed := []string{ManifestName, CodebookName, SkippedName, DroppedName, VocabularyName, BegunName, RunName, ReplacedName, FoundLabelsName}
	numbered := []*regexp.Regexp{BesidePattern, SpoolPattern, DealtPattern, CountsPattern}
	isNumbered := slices.ContainsFunc(numbered, func(p *regexp.Regexp) bool { return p.MatchString(name) })
	return slices.Contains(fixed, name) || isNumbered || IsShard(name) || IsRecord(name) || IsDedupFile(name)
}

// IsRecord reports whether a name is that of the record of a shard, or of another file of a job.
func IsRecord(name string) bool {
	return RecordPattern.MatchString(name) || slices.ContainsFunc(RecordedNames, func(file string) bool { return name == FileRecordName(file) })
}

// HoldsJob reports whether a folder seems to be that of a job, finished or not.
func HoldsJob(ctx context.Context, folder string) (bool, error) {
	for _, name := range []string{ManifestName, BegunName, ReplacedName} {
		if _, err := storage.Stat(ctx, storage.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return err == nil, err
		}
	}
	return false, nil
}

// Stem returns the name of a split's shard, without its extension.
func Stem(split, number int) string { return fmt.Sprintf("part-%08d-%05d", split, number) }

// IsHidden reports whether a name starts with a dot.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") }
