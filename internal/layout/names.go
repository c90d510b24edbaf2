// Package layout is what the packages that write and read an output folder must agree on, and their
// users need not know: the names of its files and options, and how each file is committed.
package layout

import (
	"fmt"

	"github.com/corpuspack/corpuspack/internal/storage"
)

// The names in an output folder, besides those of shards and those that package dataset exports.
const (
	ManifestName = "manifest.json"
	CodebookName = "codebook"
	// BegunName holds a manifest without shards while a job is under way.
	BegunName = ".begun.json"
	// FoundLabelsName is a list that a first pass leaves for the process that started it.
	FoundLabelsName = ".labels"
	// SpoolPrefix starts the names of copies of streams.
	SpoolPrefix = ".input-"
	// Unshuffled is a folder with the documents of a shuffle in input order, until the job is finished.
	Unshuffled = ".unshuffled"
	// DealtPrefix starts the names of the files in it that the shuffle works with.
	DealtPrefix = ".dealt-"
)

// The extensions of shards.
const (
	DocBinExtension = ".spacy"
	PackExtension   = ".pack"
)

// Stem returns the name of a split's shard, without its extension.
func Stem(split, number int) string { return fmt.Sprintf("part-%08d-%05d", split, number) }

// RecordName returns the name of that shard's hidden [Record].
func RecordName(split, number int) string { return "." + Stem(split, number) + ".record" }

// CodebookPath returns where a folder of packs keeps its codebook.
func CodebookPath(folder string) string { return storage.Join(folder, CodebookName) }
