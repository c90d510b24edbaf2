package assets

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/corpuspack/corpuspack/internal/replace"
	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/vectors"
)

// VocabKeys is the file that makes a folder a table in spaCy's format. It is written empty first and in full last,
// so that a stop half way cannot leave old keys with new rows.
const VocabKeys = "key2row"

// VocabFiles are all the files of such a table, in the order in which they are finished.
var VocabFiles = []string{"vectors", "strings.json", "vectors.cfg", VocabKeys}

// IsUnfinishedVocab reports whether the saving of a table in spaCy's format has stopped half way in a folder.
func IsUnfinishedVocab(ctx context.Context, folder string) bool {
	info, err := storage.Stat(ctx, storage.Join(folder, VocabKeys))
	return err == nil && info.Kind == storage.Regular && info.Size == 0
}

// SaveVectors is [vectors.Table.Save] for any path. It also removes the temporary files of a save that was killed.
func SaveVectors(ctx context.Context, t *vectors.Table, path string, format vectors.Format) (notes []string, err error) {
	folder, names := storage.Parent(path), []string{filepath.Base(path)}
	if format == vectors.SpaCy {
		folder, names = path, VocabFiles
	}
	switch err := replace.RemoveTemporaries(ctx, folder, names...); {
	case err != nil:
		return nil, err
	case !storage.IsRemote(path):
		return t.Save(ctx, path, format)
	case format == vectors.SpaCy:
		return uploadVocab(ctx, t, path)
	}
	err = storage.Commit(ctx, path, func(w io.Writer) (err error) {
		notes, err = t.Write(w, format)
		return err
	})
	return notes, err
}

func uploadVocab(ctx context.Context, t *vectors.Table, remote string) (notes []string, err error) {
	local, err := os.MkdirTemp("", ".corpuspack-*")
	if err != nil {
		return nil, fmt.Errorf("%w; check that folder's permissions and free space", err)
	}
	defer func() { _ = os.RemoveAll(local) }()
	if notes, err = t.Save(ctx, local, vectors.SpaCy); err == nil {
		err = storage.Commit(ctx, storage.Join(remote, VocabKeys), func(io.Writer) error { return nil })
	}
	for i := 0; i < len(VocabFiles) && err == nil; i++ {
		err = upload(ctx, local, remote, VocabFiles[i])
	}
	return notes, err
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
