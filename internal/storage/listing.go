package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"
)

func prefixOf(key string) string {
	if key == "." {
		return ""
	}
	return key + "/"
}

// isUnlisted reports whether a listing shows that a key, which the store has refused to describe, names no object.
// Credentials for the prefix team/ are refused the key team, and S3 may refuse them a missing key below it as well.
func isUnlisted(ctx context.Context, bucket *blob.Bucket, key string) bool {
	// Keys are listed in order, so the key itself would come first.
	first, _, err := bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: key})
	if !isForbidden(err) {
		return err == nil && (len(first) == 0 || first[0].Key != key)
	}
	// If only what is below the key may be listed, it is the folder for which the credentials were made.
	_, _, err = bucket.ListPage(ctx, blob.FirstPageToken, 1, &blob.ListOptions{Prefix: prefixOf(key)})
	return err == nil
}

// list asks for the names in a folder that have a prefix, a page at a time.
func (buckets) list(ctx context.Context, folder, namePrefix string) (entries []fs.DirEntry, err error) {
	bucket, key, err := bucketOf(ctx, folder)
	if err != nil {
		return nil, err
	}
	prefix, found := prefixOf(key), map[string]Info{}
	for pages := bucket.List(&blob.ListOptions{Prefix: prefix + namePrefix, Delimiter: "/"}); ; {
		listed, err := pages.Next(ctx)
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a lost connection
			break
		} else if err != nil {
			return nil, explain(ctx, folder, err)
		}
		if err := addEntry(found, strings.TrimPrefix(listed.Key, prefix), listed); err != nil {
			root, _ := Split(folder)
			return nil, fmt.Errorf("%s/%s: %w; rename it, or name the other inputs one by one", root, listed.Key, err)
		}
	}
	listings := listingsOf(ctx)
	for _, name := range slices.Sorted(maps.Keys(found)) {
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo{name, found[name]}))
		listings.Store(Join(folder, name), found[name])
	}
	return entries, nil
}

// addEntry adds a listed key to found. It refuses a key that a tree of folders could not hold, since passing over it would lose documents.
func addEntry(found map[string]Info, name string, listed *blob.ListObject) error {
	info := Info{Kind: Folder}
	if !listed.IsDir {
		info = Info{Kind: Regular, Size: listed.Size, Modified: writtenAt(listed.ModTime, listed.As)}
	}
	name = strings.TrimSuffix(name, "/")
	other, taken := found[name]
	switch isMark := !listed.IsDir && listed.Size == 0; {
	case isMark && (name == "" || taken || strings.HasSuffix(name, "_$folder$")): // as consoles and Hadoop mark a folder
	case name == "" || name == "." || name == "..":
		return errors.New("this key has an empty part, or one of dots alone")
	case taken && other.Size+info.Size > 0:
		return errors.New("this is both an object and a folder")
	default:
		found[name] = info
	}
	return nil
}

type listingsKey struct{}

// TrustingListings returns a context under which [Stat] believes what [List] has seen of an
// object. That saves a request for each file in a walk. Use it for one walk only, since what it remembers goes out of date.
func TrustingListings(ctx context.Context) context.Context {
	return context.WithValue(ctx, listingsKey{}, new(sync.Map))
}

// listingsOf returns the [Info] that the listings under a context have given, by path.
// Without [TrustingListings] it returns a new map each time, so nothing is remembered.
func listingsOf(ctx context.Context) *sync.Map {
	if listings, found := ctx.Value(listingsKey{}).(*sync.Map); found {
		return listings
	}
	return new(sync.Map)
}

// A bucketFS is a folder of a bucket. gocloud.dev's own fs.FS cannot read at an offset, or continue a cut download.
type bucketFS struct {
	ctx    context.Context
	folder string
}

func (b bucketFS) Open(name string) (fs.File, error) {
	file, info, err := Open(b.ctx, Join(b.folder, name))
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.Unwrap(err)}
	}
	return describedFile{file, fileInfo{path.Base(name), info}}, nil
}

func (b bucketFS) Stat(name string) (fs.FileInfo, error) {
	info, err := Stat(b.ctx, Join(b.folder, name))
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: errors.Unwrap(err)}
	}
	return fileInfo{path.Base(name), info}, nil
}

func (b bucketFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return buckets{}.list(b.ctx, Join(b.folder, name), "")
}

type describedFile struct {
	File
	info fileInfo
}

func (f describedFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type fileInfo struct {
	name string
	info Info
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return f.info.Size }
func (f fileInfo) ModTime() time.Time { return f.info.Modified }
func (f fileInfo) IsDir() bool        { return f.info.Kind == Folder }
func (f fileInfo) Sys() any           { return nil }

func (f fileInfo) Mode() fs.FileMode {
	if f.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
