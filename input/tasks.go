package input

import (
	"bytes"

	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/internal/labels"
)

// A crReporter is a scanner that can tell whether CRLF has become LF in its last record.
type crReporter interface{ LostCRs() bool }

// A taskScanner compares the rows that Label Studio's short exports have for one task, which follow each other.
// If they disagree, each is bad. Any other record passes through.
type taskScanner struct {
	rows   record.Scanner
	labels labels.Options
	// ready are the rows of a task, and then the record that has ended them.
	ready []scanned
	last  scanned
}

type scanned struct {
	data    []byte
	at      record.Place
	err     error
	lostCRs bool
	task    string // empty once it has been compared
}

// maxTaskRows bounds what is held, in a file that gives every row the same id.
const maxTaskRows = 1000

func (s *taskScanner) Next() ([]byte, record.Place, error) {
	if len(s.ready) == 0 {
		s.ready = append(s.ready, s.scan())
	}
	if s.ready[0].task != "" {
		s.compareTask()
	}
	s.last, s.ready = s.ready[0], s.ready[1:]
	return s.last.data, s.last.at, s.last.err
}

func (s *taskScanner) LostCRs() bool { return s.last.lostCRs }

func (s *taskScanner) scan() (next scanned) {
	next.data, next.at, next.err = s.rows.Next()
	if table, isTable := s.rows.(crReporter); isTable {
		next.lostCRs = table.LostCRs()
	}
	if next.err == nil && bytes.Contains(next.data, []byte(labels.AnnotationIDKey)) {
		next.data, next.task = bytes.Clone(next.data), labels.TaskOf(next.data)
	}
	return next
}

// compareTask reads on to the end of the task whose first row is the only one ready.
func (s *taskScanner) compareTask() {
	rows := [][]byte{s.ready[0].data}
	for len(rows) < maxTaskRows {
		next := s.scan()
		if s.ready = append(s.ready, next); next.task != s.ready[0].task {
			break
		}
		rows = append(rows, next.data)
	}
	var fault error
	if len(rows) > 1 {
		fault = s.labels.CheckRowsAgree(rows)
	}
	for i := range rows {
		if s.ready[i].task = ""; fault != nil {
			s.ready[i].err = record.Bad{Err: fault}
		}
	}
}
