//go:build oracle

package matcher

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/corpuspack/corpuspack/binder"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/internal/testing/oracle"
)

const oraclePatterns = 5000

func TestOracleMatchesAndEntities(t *testing.T) {
	var files []struct {
		Kind, File        string
		Lower             bool
		Counts            []int64
		Matches, Entities []uint32
		New, Tied         int
	}
	folder := filepath.Join(t.TempDir(), "documents")
	oracle.Ask(t, &files, "matchers.py", oracle.Model(t, "en_core_web_sm"), oracle.Data(t, "bench"), oracle.Data(t, "treebanks"), oracle.Data(t, "languages"), folder, strconv.Itoa(oraclePatterns))
	batches := map[string]*document.Batch{}
	var patterns, matches, entities, tied int
	for _, want := range files {
		if batches[want.Kind] == nil {
			batches[want.Kind] = readDocBin(t, filepath.Join(folder, want.Kind+".spacy"))
		}
		batch, m := batches[want.Kind], compileWith(t, want.File, Options{Rules: english(t), Lower: want.Lower})
		found, total := make([][]byte, batch.Len()), int64(0)
		for _, match := range allMatches(t, m, batch) {
			found[match.Doc] = fmt.Appendf(found[match.Doc], "%d %d %s %s\n", match.Start, match.End, match.Label, match.ID)
		}
		labelled, err := m.SetEntities(batch)
		if err != nil || len(want.Counts) != batch.Len() {
			t.Fatalf("%v, in %d documents of %d", err, batch.Len(), len(want.Counts))
		}
		for i := range batch.Len() {
			var columns []byte
			doc := labelled.Doc(i)
			for n := range doc.Len() {
				columns = fmt.Appendf(columns, "%d %s %s %s\n", doc.Number(document.EntIOB, n), doc.Value(document.EntType, n), doc.Value(document.EntID, n), doc.Value(document.EntKBID, n))
			}
			total += want.Counts[i]
			sameMatches, sameEntities := crc32.ChecksumIEEE(found[i]) == want.Matches[i], crc32.ChecksumIEEE(columns) == want.Entities[i]
			if !sameMatches || !sameEntities {
				t.Errorf("%s document %d, %.60q: %d matches of spaCy's %d (same: %v); same entities: %v\n%.1000s",
					want.Kind, i, doc.Text(), bytes.Count(found[i], []byte("\n")), want.Counts[i], sameMatches, sameEntities, want.File)
				break
			}
		}
		if count, err := m.Count(batch); !t.Failed() && (err != nil || count != total) {
			t.Errorf("counted %d matches of %d: %v\n%.1000s", count, total, err, want.File)
		}
		patterns, matches, entities, tied = patterns+len(m.patterns.list), matches+int(total), entities+want.New, tied+want.Tied
	}
	if patterns != oraclePatterns || matches == 0 || entities == 0 {
		t.Error("spaCy's answers are incomplete")
	}
	t.Logf("%d patterns in %d files: %d matches and %d new entities, of which spaCy gives %d to a later pattern of the same tokens", patterns, len(files), matches, entities, tied)
}

func readDocBin(t *testing.T, path string) *document.Batch {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all []*document.Batch
	for batch, err := range binder.Read(bytes.NewReader(file), int64(len(file)), "doc") {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, batch)
	}
	if len(all) != 1 {
		t.Fatalf("%s has %d batches", path, len(all))
	}
	return all[0]
}
