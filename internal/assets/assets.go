// Package assets loads rules, lexicons, patterns and vectors from any path, and saves vectors to one.
// The packages that define them know only local paths, and not object stores.
package assets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/tokenizer"
	"github.com/corpuspack/corpuspack/vectors"
	"github.com/corpuspack/corpuspack/vocab"
)

// Rules is [tokenizer.Load] for any path.
func Rules(ctx context.Context, name string) (*tokenizer.Rules, error) {
	if !storage.IsRemote(name) {
		return tokenizer.Load(name)
	}
	return fromBucket(ctx, name, tokenizer.LoadFS)
}

// RulesWithLexicon gives the rules the lexicon at a path, unless that is empty, and returns its fingerprint.
func RulesWithLexicon(ctx context.Context, name, lexiconPath string) (rules *tokenizer.Rules, fingerprint string, err error) {
	if rules, err = Rules(ctx, name); err != nil || lexiconPath == "" {
		return rules, "", err
	}
	lexicon, fingerprint, err := Lexicon(ctx, lexiconPath)
	if err != nil {
		return nil, "", err
	}
	if rules, err = rules.WithLexicon(lexicon); err != nil {
		return nil, "", fmt.Errorf("%s: %w", lexiconPath, err)
	}
	return rules, fingerprint, nil
}

// Lexicon reads a saved lexicon, and returns it with the fingerprint of its file.
func Lexicon(ctx context.Context, path string) (lexicon *vocab.Lexicon, fingerprint string, err error) {
	file, err := storage.ReadFile(ctx, path)
	if err != nil {
		return nil, "", fmt.Errorf("%w; give the path of a lexicon that the vocab command saved", err)
	}
	if lexicon, err = vocab.ReadLexicon(file); err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return lexicon, fmt.Sprintf("%.16x", sha256.Sum256(file)), nil
}

// Vectors is [vectors.Open] for any path.
func Vectors(ctx context.Context, path string, o vectors.Options) (*vectors.Table, error) {
	if !storage.IsRemote(path) {
		return vectors.Open(path, o)
	}
	return fromBucket(ctx, path, func(files fs.FS, name string) (*vectors.Table, error) { return vectors.OpenFS(files, name, o) })
}

// TablePaths returns the files from which [Vectors] may read the table at a path: the file itself,
// the archive of which it names a member, or the parts of a spaCy model.
func TablePaths(ctx context.Context, path string) []string {
	paths := []string{path}
	for above := storage.Parent(path); above != paths[len(paths)-1]; above = storage.Parent(above) {
		paths = append(paths, above)
	}
	for _, pattern := range []string{"", "vocab/", "*/vocab/", "*/*/vocab/"} {
		found, _ := fs.Glob(storage.FS(ctx, path), pattern+VocabKeys) // a file has no such parts
		for _, keys := range found {
			for _, name := range VocabFiles {
				paths = append(paths, storage.Join(storage.Parent(storage.Join(path, keys)), name))
			}
		}
	}
	return paths
}

func fromBucket[T any](ctx context.Context, path string, load func(fs.FS, string) (*T, error)) (*T, error) {
	ctx, storeFault := storage.NotingFaults(ctx)
	bucket, key := storage.Split(path)
	loaded, err := load(storage.FS(ctx, bucket), key)
	if fault := storeFault(); fault != nil {
		return nil, fault
	} else if err != nil {
		return nil, fmt.Errorf("%s/%w", bucket, err) // it starts with the key
	}
	return loaded, nil
}
