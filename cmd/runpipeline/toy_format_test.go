package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/format"
	"github.com/corpuspack/corpuspack/transforms"
)

// toyFormat has a line of JSON for each document, with its words if they are asked for.
type toyFormat struct{}

type toyLine struct {
	document.Record
	Words  []string
	Spaces []bool
}

func (toyFormat) Info() format.Info {
	return format.Info{Name: "toy", Extension: ".toy.jsonl", Capacity: 1 << 30}
}

func (toyFormat) Encode(batch *document.Batch, o format.EncodeOptions) (format.Piece, error) {
	var file bytes.Buffer
	for doc := range batch.Docs() {
		line := toyLine{Record: doc.Record()}
		if o.Tokens {
			line.Words = []string{}
			for _, token := range doc.Tokens() {
				line.Words, line.Spaces = append(line.Words, token.Text), append(line.Spaces, token.Space)
			}
		}
		if err := json.NewEncoder(&file).Encode(line); err != nil {
			return nil, err
		}
	}
	return format.Bytes(file.Bytes()), nil
}

func (toyFormat) Join(pieces []format.Piece) (format.Piece, error) {
	var joined format.Bytes
	for _, piece := range pieces {
		joined = append(joined, piece.(format.Bytes)...)
	}
	return joined, nil
}

func (toyFormat) Parse(file []byte) (format.Piece, error) { return format.Bytes(file), nil }

func (toyFormat) Open(_ context.Context, file format.File) (format.Reader, error) {
	return toyReader{file}, nil
}

type toyReader struct{ file format.File }

func (r toyReader) lines() *json.Decoder {
	return json.NewDecoder(io.NewSectionReader(r.file, 0, r.file.Size()))
}

func (r toyReader) Header() (format.Header, error) {
	var first toyLine
	err := r.lines().Decode(&first)
	return format.Header{Tokenized: first.Words != nil, Joinable: true}, err
}

func (r toyReader) Batches() iter.Seq2[*document.Batch, error] {
	return func(yield func(*document.Batch, error) bool) {
		for lines := r.lines(); lines.More(); {
			var line toyLine
			if err := lines.Decode(&line); !yield(line.batch(), err) || err != nil {
				return
			}
		}
	}
}

func (line toyLine) batch() *document.Batch {
	if line.Words == nil {
		return document.NewBatch(line.Record)
	}
	b := document.NewBuilder()
	for i, word := range line.Words {
		b.Add(document.Token{Text: word, Space: line.Spaces[i]})
	}
	b.End(line.ID, line.Meta, document.Extras{})
	batch, _ := b.Batch().WithAttrs(0)
	return batch
}

func (toyReader) Verify() error { return nil }

// toyVariable makes the commands that a test starts know the toy format.
const toyVariable = "CORPUSPACK_TEST_TOY_FORMAT"

func init() {
	if os.Getenv(toyVariable) != "" {
		format.All = append(format.All, toyFormat{})
	}
}

// useToyFormat adds the format for one test, which then runs in an empty folder. It returns the path of a corpus.
func useToyFormat(t *testing.T) (corpus string) {
	t.Helper()
	builtIn := format.All
	format.All = append(slices.Clone(builtIn), toyFormat{})
	t.Cleanup(func() { format.All = builtIn })
	t.Setenv(toyVariable, "1")
	corpus, err := filepath.Abs("../../testdata/corpus")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	return corpus
}

// writeToy runs a job that writes the toy format, and tokenizes only if asked to.
func writeToy(t *testing.T, corpus, folder string, tokenize bool, options ...transforms.Option) {
	t.Helper()
	plan, err := input.NewPlan(t.Context(), []string{corpus}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, s := beam.NewPipelineWithRoot()
	batches := transforms.Read(s, plan)
	if tokenize {
		batches = transforms.Tokenize(s, "en", batches)
	}
	records := transforms.Write(s, folder, 1000, transforms.Encode(s, "toy", folder, batches, options...))
	transforms.CollectShards(s, folder, plan, dataset.Settings{Options: map[string]any{"format": "toy"}}, records)
	if _, err := beam.Run(t.Context(), "direct", p); err != nil {
		t.Fatal(err)
	}
}

// wantOutput runs a command, checks its status and a part of what it prints, and returns all of that.
func wantOutput(t *testing.T, args string, status int, part string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "runpipeline", strings.Fields(args)...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !strings.Contains(string(output), part) {
		t.Errorf("%s: got %v and %q, want status %d and %q", args, err, output, status, part)
	}
	return string(output)
}

func TestShardsWithoutTokens(t *testing.T) {
	corpus := useToyFormat(t)
	const shard = "toy/part-00000000-00000.toy.jsonl"
	writeToy(t, corpus, "toy", false)
	wantOutput(t, "--quiet --output docbins --input "+corpus, 0, "")
	records, tokens := wantOutput(t, "cat docbins --as jsonl", 0, "bread"), wantOutput(t, "cat docbins --as tokens", 0, "bread")

	wantOutput(t, "inspect toy", 0, "documents without tokens")
	wantOutput(t, "inspect "+shard, 0, "documents without tokens")
	wantOutput(t, "verify toy", 0, "toy is intact")
	wantOutput(t, "cat toy --as jsonl", 0, records)
	wantOutput(t, "get toy --id bread --as jsonl", 0, `"id": "bread"`)
	wantOutput(t, "vocab toy", 1, shard+": the shard has no tokens; to add them")
	wantOutput(t, "report toy --output toy.html", 1, shard+": the shard has no tokens; to add them")
	wantOutput(t, "merge toy --output all.spacy", 1, "has no tokens, which the format docbin needs")
	wantOutput(t, "merge toy --output packs --format pack", 1, "has no tokens, which the format pack needs")
	wantOutput(t, "merge docbins toy --output mixed", 1, "has tokens; to make them alike")

	wantOutput(t, "merge toy toy --output copied", 0, " 0 compressed anew")
	wantOutput(t, "merge copied --output cut --shard-size 1KB", 0, " 0 copied")
	wantOutput(t, "verify cut", 0, "without tokens")
	wantOutput(t, "cat cut --as jsonl", 0, records+records)

	wantOutput(t, "--quiet --input toy --output tokenized", 0, "")
	wantOutput(t, "cat tokenized --as tokens", 0, tokens)

	// Tokens that were not asked for change nothing.
	writeToy(t, corpus, "unasked", true)
	wantOutput(t, "inspect unasked --json", 0, wantOutput(t, "inspect toy --json", 0, `"tokens": 0`))

	if err := os.Truncate(shard, 10); err != nil {
		t.Fatal(err)
	}
	wantOutput(t, "verify "+shard, 1, "the shard is not the one of")
}

func TestANewFormatWithTokens(t *testing.T) {
	corpus := useToyFormat(t)
	writeToy(t, corpus, "toy", true, transforms.OnlyAttrs(0))
	wantOutput(t, "--quiet --attrs ORTH --output docbins --input "+corpus, 0, "")
	tokens := wantOutput(t, "cat docbins --as tokens", 0, "bread")

	wantOutput(t, "verify toy", 0, "toy is intact")
	wantOutput(t, "vocab toy --language en", 0, wantOutput(t, "vocab docbins", 0, "the"))
	wantOutput(t, "merge toy --output all.pack", 0, "")
	wantOutput(t, "merge all.pack --output converted --format toy", 0, "")
	wantOutput(t, "cat converted --as tokens", 0, tokens)
}

func TestOnlyAManifestMakesSomeFilesShards(t *testing.T) {
	useToyFormat(t)
	const file = "mine/part-00000000-00000.toy.jsonl"
	err := errors.Join(os.Mkdir("mine", 0o700), os.WriteFile(file, []byte(`{"text": "My own words."}`), 0o600), os.WriteFile("mine/manifest.json", []byte(`{"text": "Mine."}`), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	wantOutput(t, "inspect "+file, 1, "no manifest lists this file, so it is not a shard")
	wantOutput(t, "--input mine --output out", 0, "2 documents")
}
