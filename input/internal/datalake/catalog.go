package datalake

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
)

// A Catalog gathers what the marks and logs among some files say of the others. The zero value is ready.
type Catalog struct {
	tables  map[string]string     // the format of each, by its folder
	commits map[string]*commitLog // by folder
	streams map[string]*streamLog // by folder
	written set                   // the folders that directly hold a table's files or partitions
}

const (
	streamLogFolder = "_spark_metadata"
	icebergFolder   = "metadata"
)

var (
	icebergSnapshot = regexp.MustCompile(`^(v\d+|\d+-[0-9a-f-]+)(\.gz)?\.metadata\.json(\.gz)?$`)
	sparkFile       = regexp.MustCompile(`^part-\d+-(tid-|[0-9a-f]{8}-[0-9a-f]{4}-)`)
	taskOutput      = regexp.MustCompile(`^part-([mr]-)?\d{5}(\D.*)?$|\.parquet$`)
	hiveTransaction = regexp.MustCompile(`^(delete_)?delta_\d{7}_\d{7}(_v?\d+)*$`)
)

// HoldsLog reports whether a folder of this name may have files that say something of those beside that folder.
func HoldsLog(name string) bool { return name == streamLogFolder || name == icebergFolder }

// IsNamedAsTable reports whether a file is in a partition, is Parquet, has a name that Spark makes, or may be staged.
func IsNamedAsTable(path string) bool {
	name := baseName(path)
	mayBeStaged := strings.Contains(path, "/_") && isTaskOutput(name)
	return strings.HasSuffix(name, ".parquet") || len(partitionOf(path)) > 0 || sparkFile.MatchString(name) || mayBeStaged
}

// DependsOnOthers reports whether other files could change how a file is read.
func DependsOnOthers(path string) bool {
	return strings.HasPrefix(baseName(path), sparkPrefix) || IsNamedAsTable(path)
}

// isTaskOutput reports whether a file has a name that Spark, Hadoop, Dask or pyarrow gives to a part of a table.
func isTaskOutput(name string) bool {
	return (strings.HasPrefix(name, sparkPrefix) || strings.HasSuffix(name, ".parquet")) && taskOutput.MatchString(name)
}

// isStaging reports whether those programs would ignore a folder of this name in a table.
func isStaging(name string) bool { return strings.HasPrefix(name, "_") && !strings.Contains(name, "=") }

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// parts yields each part of a path, after the folder that holds it, which is empty or ends with a slash.
func parts(path string) iter.Seq2[string, string] {
	return func(yield func(folder, name string) bool) {
		start := 0
		for name := range strings.SplitSeq(path, "/") {
			if !yield(path[:start], name) {
				return
			}
			start += len(name) + 1
		}
	}
}

// Add takes note of the entry at a path below a folder, which is empty or ends with a slash.
// It calls read if it needs the entry's content, and returns only the error of that.
func (c *Catalog) Add(folder, below string, read func() ([]byte, error)) error {
	if c.tables == nil {
		*c = Catalog{tables: map[string]string{}, commits: map[string]*commitLog{}, streams: map[string]*streamLog{}}
	}
	for within, name := range parts(below) {
		inside := strings.TrimPrefix(below[len(within)+len(name):], "/")
		if isTaskOutput(name) || strings.Contains(name, "=") {
			c.written.add(folder + within)
		}
		switch {
		case name == "_delta_log":
			c.tables[folder+within] = "a Delta"
		case name == ".hoodie":
			c.tables[folder+within] = "a Hudi"
		case name == icebergFolder && icebergSnapshot.MatchString(inside):
			c.tables[folder+within] = "an Iceberg"
		case hiveTransaction.MatchString(name):
			c.tables[folder+within] = "a transactional Hive"
		case name == streamLogFolder && streamBatch.MatchString(inside):
			return logOf(c.streams, folder+within).add(inside, read)
		case name == streamLogFolder:
			logOf(c.streams, folder+within) // until its first batch, nothing is committed
		case inside == "" && commitMark.MatchString(name):
			return logOf(c.commits, folder+within).add(name, read)
		}
	}
	return nil
}

func logOf[T any](logs map[string]*T, folder string) *T {
	if logs[folder] == nil {
		logs[folder] = new(T)
	}
	return logs[folder]
}

// A Fault says why the files of a folder cannot be told from those that are not its rows.
type Fault struct {
	Folder string // empty, or with a slash at its end
	Cause  string // and the remedy
	// MayPass means that a log is incomplete, as it would be while it is written.
	MayPass bool
}

func tableFault(folder, format string) *Fault {
	return &Fault{Folder: folder, Cause: fmt.Sprintf("this is %s table, whose files may hold old and deleted rows too; "+
		"read it with a program that knows the format, such as Spark, write its rows to a new folder as plain Parquet, and give that", format)}
}

func logFault(folder, name string) *Fault {
	return &Fault{folder, fmt.Sprintf("its log %s is cut short or damaged, so nothing shows which files were committed; "+
		"copy that again, or to read every file, remove all such logs and marks", name), true}
}

// IsCommitted reports whether a file holds rows of its folder. It does not if its write never finished, or if a later one has replaced it.
func (c *Catalog) IsCommitted(path string) (bool, *Fault) {
	name := baseName(path)
	for folder, next := range parts(path) {
		if format, found := c.tables[folder]; found {
			return false, tableFault(folder, format)
		}
		isFolder := len(folder)+len(next) < len(path)
		if isFolder && isStaging(next) && c.written[folder] && isTaskOutput(name) {
			return false, nil
		}
		if log := c.streams[folder]; log != nil && strings.HasPrefix(name, sparkPrefix) {
			if log.damaged != "" {
				return false, logFault(folder, streamLogFolder+"/"+log.damaged)
			} else if !log.has(name) {
				return false, nil
			}
		}
	}
	folder := strings.TrimSuffix(path, name)
	log := c.commits[folder]
	if log == nil {
		return true, nil
	} else if log.damaged != "" && transactionOf(name) != "" {
		return false, logFault(folder, log.damaged)
	}
	return log.has(name), nil
}
