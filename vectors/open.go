package vectors

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/corpuspack/corpuspack/internal/decompress"
)

const (
	zipMagic   = "PK\x03\x04"
	bufferSize = 64 << 10
)

// Open reads the table at a local path: a file as for [Read], a spaCy model or
// vocab folder, or a zip archive of either. ARCHIVE.zip/NAME picks one of several
// files. A native file is mapped, not read, and must not change until [Table.Close].
func Open(path string, o Options) (*Table, error) { return open(localFiles{}, path, o) }

// OpenFS is [Open] for a path in a file system, such as an embedded one. A native file is read into memory.
func OpenFS(files fs.FS, name string, o Options) (*Table, error) { return open(files, name, o) }

// localFiles takes any path of the system, which [os.DirFS] does not.
type localFiles struct{}

func (localFiles) Open(path string) (fs.File, error) { return os.Open(path) }

func (localFiles) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

func folderIn(files fs.FS, path string) fs.FS {
	if _, isLocal := files.(localFiles); isLocal {
		return os.DirFS(path)
	}
	folder, _ := fs.Sub(files, path) // it has been found, so its name is valid
	return folder
}

func open(files fs.FS, path string, o Options) (*Table, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	t, err := openMember(files, path, "", o)
	if pathErr, fromSystem := errors.AsType[*fs.PathError](err); fromSystem && strings.HasPrefix(path, pathErr.Path) {
		err = fmt.Errorf("%w; give the path of a vector file, or of a spaCy model's folder", pathErr.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

var inArchive = regexp.MustCompile(`(?is)^(.*?\.zip)/(.+)$`)

func openMember(files fs.FS, path, member string, o Options) (*Table, error) {
	info, err := fs.Stat(files, path)
	if err != nil {
		if parts := inArchive.FindStringSubmatch(filepath.ToSlash(path)); parts != nil && member == "" {
			return openMember(files, parts[1], parts[2], o)
		}
		return nil, err
	}
	if info.IsDir() && member == "" {
		return readSpaCy(folderIn(files, path), o)
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	atOffset, seekable := file.(io.ReaderAt)
	if !seekable {
		return Read(file, o)
	}
	var magic [4]byte
	_, _ = atOffset.ReadAt(magic[:], 0) // a pipe cannot, and Read reports any other fault
	switch _, isLocal := files.(localFiles); {
	case string(magic[:]) == zipMagic || member != "":
		return readZip(atOffset, info.Size(), member, o)
	case isLocal && string(magic[:]) == nativeMagic && (o.Format == "" || o.Format == Native):
		return mapNative(path, o)
	default:
		return Read(file, o)
	}
}

func readZip(file io.ReaderAt, size int64, member string, o Options) (*Table, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("the zip archive is cut short or damaged (%w); %s", err, downloadAgain)
	}
	if member == "" && len(vocabFolders(archive)) > 0 {
		return readSpaCy(archive, o)
	}
	files := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		return f.FileInfo().IsDir() || strings.HasPrefix(f.FileInfo().Name(), ".") // macOS adds hidden files
	})
	var names []string
	for _, f := range files {
		if f.Name == member || member == "" && len(files) == 1 {
			return readMember(archive, f, o)
		}
		names = append(names, f.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("the zip archive holds no file; check the path")
	}
	return nil, fmt.Errorf("the zip archive holds %.300s; choose one by adding its name to the path, as in ARCHIVE.zip/%s", strings.Join(names, ", "), names[0])
}

func readMember(archive *zip.Reader, f *zip.File, o Options) (*Table, error) {
	contents, err := decompress.OpenZipMember(archive, f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	defer func() { _ = contents.Close() }()
	t, err := Read(contents, o)
	if errors.Is(err, zip.ErrChecksum) {
		err = fmt.Errorf("%w; %s", err, downloadAgain)
	}
	return t, err
}
