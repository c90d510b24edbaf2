package input_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
)

// A row is a record as any format can hold it.
type row struct {
	ID   string `json:"id" parquet:"id"`
	Text string `json:"text" parquet:"text"`
	URL  string `json:"url" parquet:"url"`
}

// A saver writes rows as a file of some format. None fails, since all write to memory.
type saver struct {
	name string
	save func([]row) string
}

var savers = []saver{
	{"a.jsonl", asJSONL},
	{"a.csv", func(rows []row) string { return asCSV(rows, ',') }},
	{"a.json", asJSON},
	{"a.wet", asWET},
	{"a.parquet", func(rows []row) string { return asParquet(rows) }},
	{"a.tar", func(rows []row) string { return tarred("a.jsonl", asJSONL(rows)) }},
	{"a.zip", func(rows []row) string { return zipped("a.jsonl", asJSONL(rows)) }},
}

func asJSONL(rows []row) string {
	var out strings.Builder
	for _, r := range rows {
		_ = json.NewEncoder(&out).Encode(r)
	}
	return out.String()
}

func asJSON(rows []row) string {
	out, _ := json.MarshalIndent(rows, "", "  ")
	return string(out)
}

func asCSV(rows []row, separator rune) string {
	cells := [][]string{{"id", "text", "url"}}
	for _, r := range rows {
		cells = append(cells, []string{r.ID, r.Text, r.URL})
	}
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	_ = w.WriteAll(cells)
	return out.String()
}

func asWET(rows []row) string {
	var out strings.Builder
	out.WriteString("WARC/1.0\r\nWARC-Type: warcinfo\r\nContent-Length: 7\r\n\r\ncrawl\r\n\r\n\r\n")
	for _, r := range rows {
		fmt.Fprintf(&out, "WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: %s\r\nWARC-Record-ID: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", r.URL, r.ID, len(r.Text), r.Text)
	}
	return out.String()
}

func asParquet[T any](rows []T, options ...parquet.WriterOption) string {
	var out bytes.Buffer
	_ = parquet.Write(&out, rows, options...)
	return out.String()
}

// tarred and zipped take each member's name and then its content.
func tarred(members ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for ; len(members) > 0; members = members[2:] {
		_ = w.WriteHeader(&tar.Header{Name: members[0], Size: int64(len(members[1]))})
		_, _ = io.WriteString(w, members[1])
	}
	_ = w.Close()
	return out.String()
}

func zipped(members ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for ; len(members) > 0; members = members[2:] {
		member, _ := w.Create(members[0])
		_, _ = io.WriteString(member, members[1])
	}
	_ = w.Close()
	return out.String()
}

func inZstd(text string) string {
	var out strings.Builder
	w, _ := zstd.NewWriter(&out, zstd.WithWindowSize(zstd.MinWindowSize), zstd.WithEncoderConcurrency(1))
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func inXZ(text string) string {
	var out strings.Builder
	w, _ := xz.WriterConfig{DictCap: 4096}.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func encoded(text string, e encoding.Encoding) string {
	out, _ := e.NewEncoder().String(text)
	return out
}

func recordsOf(rows []row) (records []document.Record) {
	for _, r := range rows {
		records = append(records, document.Record{ID: r.ID, Text: r.Text, Meta: fmt.Sprintf(`{"url":%q}`, r.URL)})
	}
	return records
}

func readInputs(t testing.TB, options input.Options, inputs ...string) (records []document.Record, account document.Account, _ error) {
	t.Helper()
	for batch, err := range mustPlan(t, options, inputs...).Batches(t.Context()) {
		if err != nil {
			return records, account, err
		}
		account.Add(batch.Account)
		for doc := range batch.Docs() {
			records = append(records, doc.Record())
		}
	}
	return records, account, nil
}

func readFile(t testing.TB, options input.Options, name, content string) ([]document.Record, document.Account, error) {
	t.Helper()
	inFolder(t, map[string]string{name: content})
	return readInputs(t, options, name)
}
