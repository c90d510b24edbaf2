package storage

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// remotePath also takes gs:/bucket, which path libraries make of gs://bucket, so that it is refused and not made on the disk.
var remotePath = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9]+://[^/]*|(?:gs|s3):/[^/]+)(.*)$`)

// IsRemote reports whether a path has a scheme, as gs://bucket/key has.
func IsRemote(path string) bool { return strings.Contains(path, ":/") && remotePath.MatchString(path) }

// Split divides a remote path into the path of its bucket and a key, which is "." for the bucket itself.
func Split(remote string) (bucket, key string) {
	parts := remotePath.FindStringSubmatch(remote)
	return parts[1], path.Clean("./" + path.Clean("/"+parts[2]))
}

// Join returns the path of a name in a folder.
func Join(folder, name string) string {
	if !IsRemote(folder) {
		return filepath.Join(folder, name)
	}
	bucket, key := Split(folder + "/" + name)
	if key == "." {
		return bucket
	}
	return bucket + "/" + key
}

// Parent returns the folder that holds a path.
func Parent(path string) string {
	if IsRemote(path) {
		return Join(path, "..")
	}
	return filepath.Dir(path)
}

// Absolute returns a path that does not depend on the working folder.
func Absolute(path string) string {
	if IsRemote(path) {
		return Join(path, ".")
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Identity returns one spelling for all the paths that lead to the same existing file or folder.
func Identity(path string) string {
	path = Absolute(path)
	if IsRemote(path) {
		return withoutAccess(path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Within reports whether one identity is another, or is below it.
func Within(identity, folder string) bool {
	below, found := strings.CutPrefix(identity, strings.TrimSuffix(folder, string(filepath.Separator))) // only a root ends in one
	return found && (below == "" || below[0] == '/' || below[0] == filepath.Separator)
}
