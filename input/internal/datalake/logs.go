package datalake

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
)

// sparkPrefix starts the name of each file of rows that Spark writes.
const sparkPrefix = "part-"

var (
	commitMark    = regexp.MustCompile(`^_(started|committed)_([0-9a-z]+)$`)
	inTransaction = regexp.MustCompile(`-tid-([0-9a-z]+)-`)
	streamBatch   = regexp.MustCompile(`^\d+(\.compact)?$`)
)

// A commitLog is the marks that Databricks leaves in one folder. It writes each file in its final place, with the id of its
// transaction in its name, after a mark _started_ID. The mark _committed_ID then lists the files that were added and removed.
// Failed and removed files stay until a vacuum, which in the end takes the marks away too.
type commitLog struct {
	marked         set // transactions
	added, removed set // files
	damaged        string
}

type set map[string]bool

func (s *set) add(members ...string) {
	if *s == nil {
		*s = set{}
	}
	for _, member := range members {
		(*s)[member] = true
	}
}

func (l *commitLog) add(name string, read func() ([]byte, error)) error {
	mark := commitMark.FindStringSubmatch(name)
	l.marked.add(mark[2])
	if mark[1] == "started" {
		return nil
	}
	data, err := read()
	if err != nil {
		return err
	}
	var changes struct{ Added, Removed []string }
	if json.Unmarshal(data, &changes) != nil {
		l.damaged = name
	}
	l.added.add(changes.Added...)
	l.removed.add(changes.Removed...)
	return nil
}

func (l *commitLog) has(name string) bool {
	return !l.removed[name] && (l.added[name] || !l.marked[transactionOf(name)])
}

func transactionOf(name string) string {
	if match := inTransaction.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// A streamLog is the folder in which Spark lists the files of each batch of a stream. A batch that failed
// is written again under new names, and its first files stay. Each log has a line with its version, and then
// one of JSON for each file. Files go by their last name, which is unique, since their folder may have moved.
type streamLog struct {
	added, deleted set
	damaged        string
}

func (l *streamLog) add(name string, read func() ([]byte, error)) error {
	data, err := read()
	if err != nil {
		return err
	}
	version, entries, _ := bytes.Cut(data, []byte("\n"))
	if !bytes.HasPrefix(version, []byte("v")) {
		l.damaged = name
	}
	for line := range bytes.Lines(bytes.TrimSpace(entries)) {
		var entry struct{ Path, Action string }
		err := json.Unmarshal(line, &entry)
		file, escapeErr := url.PathUnescape(path.Base(entry.Path))
		switch {
		case err != nil || escapeErr != nil:
			l.damaged = name
		case entry.Action == "delete":
			l.deleted.add(file)
		default:
			l.added.add(file)
		}
	}
	return nil
}

func (l *streamLog) has(name string) bool { return l.added[name] && !l.deleted[name] }
