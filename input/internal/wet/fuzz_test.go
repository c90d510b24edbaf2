package wet_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/input/internal/wet"
)

func page(body string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", len(body), body)
}

func scan(file string, limit int) (records []string, _ error) {
	for scanner := wet.NewScanner(bufio.NewReaderSize(strings.NewReader(file), 16), limit); ; {
		data, _, err := scanner.Next()
		if err != nil && !errors.As(err, &record.Bad{}) {
			return records, err
		}
		records = append(records, string(data))
	}
}

func FuzzAnyBodyComesBack(f *testing.F) {
	f.Add("", uint16(30))
	f.Add(page("a page in a page"), uint16(100))
	f.Fuzz(func(t *testing.T, body string, cut uint16) {
		if records, _ := scan(body, int(cut)); len(records) > 1+2*strings.Count(body, wet.Magic) {
			t.Fatalf("as a file, it gives %q", records)
		}
		file := page(body) + page("last")
		want := []string{string(record.AppendString([]byte(`{"text":`), strings.ReplaceAll(body, "\r\n", "\n"))) + "}", `{"text":"last"}`}
		if got, err := scan(file, len(file)); !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
		// A cut page that quotes a record looks like one with a wrong length, which is a bad record.
		inside := 1 + int(cut)%(len(page(body))-len("\r\n\r\n")-1)
		if got, err := scan(file[:inside], len(file)); got == nil && errors.Is(err, io.EOF) || got != nil && (got[0] != "" || !strings.Contains(body, wet.Magic)) {
			t.Fatalf("cut at %d, it gives %q and %v", inside, got, err)
		}
	})
}
