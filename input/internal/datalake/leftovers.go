// Package datalake knows the folders that Spark, Hadoop, Hive, Dask and Databricks write: which of their
// files hold a table's rows, and which columns are in the names of its subfolders. Its paths have slashes.
package datalake

import (
	"regexp"
	"strings"
)

// These programs ignore any name that starts with an underscore. Here their own names are listed instead, since a corpus may have an _intro.txt.
var (
	leftoverName = anyOf(
		`_temporary([-_][0-9a-f_-]+)?`, `__magic([-_].*)?`, // the attempts of Hadoop's tasks
		`_SUCCESS`, `_(started|committed)_[0-9a-z-]+`, streamLogFolder, // marks and logs of commits
		`-ext-1\d{4}`, `_(task_)?tmp\.[^a-zA-Z].*`, `_orc_acid_version`, `_metadata_acid`, // Hive's
		`.*_\$folder\$`, `.*\._COPYING_`, // those of Hadoop's file systems
	)
	leftoverFile   = anyOf(`_(common_)?metadata`, `.*\.crc`) // summaries and checksums of the files beside them
	leftoverFolder = anyOf(
		`_logs`, `_distcp_(logs|tmp)_.*`, `_checkpoints?`, `_symlink_format_manifest`,
		`_(task_)?tmp\..*`, `_(SCRATCH|DYN)[0-9].*`, `_impala_insert_staging`,
	)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(patterns, "|") + `)$`)
}

// Leftover returns a path up to its first part that one of these programs has made for its own use, or "" if it has none.
// isFolder says what the last part is.
func Leftover(path string, isFolder bool) string {
	end := 0
	for name := range strings.SplitSeq(path, "/") {
		end += len(name)
		ofItsKind := leftoverFile
		if isFolder || end < len(path) {
			ofItsKind = leftoverFolder
		}
		mayMatch := strings.ContainsAny(name, "_-") || strings.HasSuffix(name, ".crc")
		if mayMatch && (leftoverName.MatchString(name) || ofItsKind.MatchString(name)) {
			return path[:end]
		}
		end++
	}
	return ""
}
