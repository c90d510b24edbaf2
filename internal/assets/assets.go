// Package assets gives the packages that know only local paths their rules, lexicons and vectors from an object store too.
package assets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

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

// SaveVectors is [vectors.Table.Save] for any path.
func SaveVectors(ctx context.Context, t *vectors.Table, path string, format vectors.Format) (notes []string, err error) {
	switch {
	case !storage.IsRemote(path):
		return t.Save(ctx, path, format)
	case format != vectors.SpaCy:
		err = storage.Commit(ctx, path, func(w io.Writer) (err error) {
			notes, err = t.Write(w, format)
			return err
		})
		return notes, err
	}
	local, err := os.MkdirTemp("", ".corpuspack-*")
	if err != nil {
		return nil, fmt.Errorf("%w; check that folder's permissions and free space", err)
	}
	defer func() { _ = os.RemoveAll(local) }()
	if notes, err = t.Save(ctx, local, format); err != nil {
		return nil, err
	}
	return notes, uploadVocab(ctx, local, path)
}

// uploadVocab keeps to the order of Save, so that a stop half way cannot leave old keys with new rows.
func uploadVocab(ctx context.Context, local, remote string) error {
	const keys = "key2row"
	names, err := storage.List(ctx, local)
	if err == nil {
		err = storage.Remove(ctx, storage.Join(remote, keys))
	}
	for _, name := range names {
		if err == nil && name != keys {
			err = upload(ctx, local, remote, name)
		}
	}
	if err != nil {
		return err
	}
	return upload(ctx, local, remote, keys)
}

func upload(ctx context.Context, local, remote, name string) error {
	file, _, err := storage.Open(ctx, filepath.Join(local, name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return storage.Commit(ctx, storage.Join(remote, name), func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
