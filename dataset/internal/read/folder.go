package read

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/corpuspack/corpuspack/dataset/manifest"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/internal/layout"
	"github.com/corpuspack/corpuspack/internal/storage"
)

// HasCodebook reports whether the folder itself holds a codebook.
func HasCodebook(m *manifest.Manifest) bool {
	return format.InfoOf(m.Format).NeedsCodebook && m.Parts == nil
}

// PartOf returns the entry for an inner folder in the manifest above it.
func PartOf(name string, inner *manifest.Manifest) manifest.Part {
	return manifest.Part{Name: name, Documents: inner.Documents, Tokens: inner.Tokens, TextBytes: inner.TextBytes}
}

// SameInputNames reports whether two manifests list the same inputs, whatever their sizes and times.
func SameInputNames(a, b *manifest.Manifest) bool {
	return slices.EqualFunc(a.Inputs, b.Inputs, func(a, b manifest.Input) bool { return a.Name == b.Name })
}

// readParts returns the manifests of the parts, if they are those that m lists.
func readParts(ctx context.Context, folder string, m *manifest.Manifest) (parts []*manifest.Manifest, _ error) {
	for _, listed := range m.Parts {
		path := storage.Join(folder, listed.Name)
		part, err := manifest.Read(ctx, path)
		if err == nil && listed != PartOf(listed.Name, part) {
			err = fmt.Errorf("%s: this is not the folder of %d documents that the manifest above it lists", path, listed.Documents)
		}
		if err != nil {
			return nil, fmt.Errorf("%w; restore the folder, or run the job again with --force", err)
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// CheckFiles fails unless the shards, vector files, codebook and vocabulary that a manifest lists are there, at their sizes.
func CheckFiles(ctx context.Context, folder string, m *manifest.Manifest) error {
	parts, err := readParts(ctx, folder, m)
	for i, part := range parts {
		err = cmp.Or(err, CheckFiles(ctx, storage.Join(folder, m.Parts[i].Name), part))
	}
	return cmp.Or(err, checkSizes(ctx, folder, m), checkCodebook(ctx, folder, m), checkVocabulary(ctx, folder, m))
}

// CheckSignatures fails unless the files that only an append needs are there, at their sizes.
func CheckSignatures(ctx context.Context, folder string, m *manifest.Manifest) error {
	return checkSizesOf(ctx, folder, m.Signatures)
}

// checkSizes fails unless every shard's files are there, with the sizes that the manifest gives.
func checkSizes(ctx context.Context, folder string, m *manifest.Manifest) error {
	var files []manifest.File
	for _, shard := range m.Shards {
		files = append(files, shard.AllFiles()...)
	}
	return checkSizesOf(ctx, folder, files)
}

func checkSizesOf(ctx context.Context, folder string, files []manifest.File) error {
	for _, file := range files {
		path := storage.Join(folder, file.Name)
		info, err := storage.Stat(ctx, path)
		if err == nil && info.Size != file.Bytes {
			err = fmt.Errorf("%s: the file has %d bytes, and the manifest says %d", path, info.Size, file.Bytes)
		}
		if err != nil {
			return fmt.Errorf("%w; %s", err, layout.RestoreFile)
		}
	}
	return nil
}

// checkCodebook fails unless a folder of packs has the codebook that its manifest names.
func checkCodebook(ctx context.Context, folder string, m *manifest.Manifest) error {
	if !HasCodebook(m) {
		return nil
	}
	codebook, err := format.ReadCodebook(ctx, format.CodebookPath(folder))
	if listed := m.Fingerprints["codebook"]; err == nil && codebook.Fingerprint() != listed {
		return fmt.Errorf("%s: this is the codebook %v, and the manifest names %s; put the codebook that was written with the packs there", format.CodebookPath(folder), codebook.Fingerprint(), listed)
	}
	return err
}

func checkVocabulary(ctx context.Context, folder string, m *manifest.Manifest) (err error) {
	if m.Vocabulary != nil {
		_, err = openListed(ctx, folder, *m.Vocabulary)
	}
	return err
}

// openListed opens a file of a folder, and fails unless it has the size and the checksum that the manifest lists.
func openListed(ctx context.Context, folder string, listed manifest.File) (*io.SectionReader, error) {
	path := storage.Join(folder, listed.Name)
	file, err := storage.Ranges(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, layout.RestoreFile)
	}
	sum, err := layout.Checksum(file)
	if err == nil && (sum != listed.Checksum || file.Size() != listed.Bytes) {
		err = fmt.Errorf("%s: the file has %d bytes and the checksum %s, and the manifest says %d and %s; %s", path, file.Size(), sum, listed.Bytes, listed.Checksum, layout.RestoreFile)
	}
	return file, err
}
