package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/corpuspack/corpuspack/dataset"
	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/input"
	"github.com/corpuspack/corpuspack/internal/export"
	"github.com/corpuspack/corpuspack/internal/storage"
)

const maxRequestBytes = 16 << 20

func newGetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "get PATH (--id ID | --index N | --ids FILE | --indexes FILE) ...",
		Short: "Print chosen documents of an output folder or a shard",
		Example: `  runpipeline get packed --id jan/a.jsonl:7 --id jan/a.jsonl:9
  runpipeline get packed --index 0 --as tokens
  shuf -i 0-9999 -n 100 | runpipeline get packed --indexes - --as jsonl`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	var requests []request
	for _, kind := range []struct{ name, usage string }{
		{"id", "print every document that has this `ID`"},
		{"index", "print document `N`, counted from 0"},
		{"ids", "take an id from each line of `FILE`; - answers standard input as it arrives"},
		{"indexes", "likewise, take a number from each line of `FILE`"},
	} {
		flags.Func(kind.name, kind.usage, func(value string) error {
			r, err := newRequest(kind.name, value)
			requests = append(requests, r)
			return err
		})
	}
	flags.Lookup("index").DefValue = "0"
	as := addStoredFormFlags(flags)
	command.Args = func(*cobra.Command, []string) error {
		if given := slices.DeleteFunc([]string{"id", "index", "ids", "indexes"}, func(name string) bool { return !flags.Changed(name) }); len(given) != 1 {
			return errors.New("give exactly one of --id, --index, --ids and --indexes, as often as you like")
		}
		return as.check()
	}
	command.RunE = onDatasetDetail(as.detail, func(ctx context.Context, _ string, d *dataset.Dataset) error {
		setGCPercent(10) // the heap is mostly a DocBin's strings, without pointers, so collecting often is cheap
		return as.print(func(w *export.Printer) error {
			if err := checkPrintable(ctx, w, d); err != nil {
				return err
			}
			g := getter{d, w, batchPrinter(w, as, true), as.framed}
			for _, r := range requests {
				if err := g.handle(ctx, r); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return command
}

type getter struct {
	dataset *dataset.Dataset
	out     *export.Printer
	print   func(*document.Batch) error
	framed  bool
}

// A request is one use of --id, --index, --ids or --indexes.
type request struct{ flag, value string }

func newRequest(flag, value string) (request, error) {
	if flag != "index" {
		return request{flag, value}, nil
	}
	n, err := strconv.ParseUint(value, 0, 64)
	return request{flag, strconv.FormatUint(n, 10)}, err
}

func (g getter) handle(ctx context.Context, r request) error {
	switch r.flag {
	case "id":
		return g.answer(ctx, g.dataset.FindEach, r.value)
	case "index":
		return g.answer(ctx, g.byIndex, r.value)
	case "ids":
		return g.serve(ctx, r.value, g.dataset.FindEach)
	default:
		return g.serve(ctx, r.value, g.byIndex)
	}
}

type lookUp func(context.Context, string) iter.Seq2[document.Doc, error]

// answer prints what one request finds. A frame can say that there is nothing, so there that is no failure.
func (g getter) answer(ctx context.Context, find lookUp, request string) error {
	for doc, err := range find(ctx, request) {
		if g.framed && errors.Is(err, dataset.ErrNotFound) {
			break
		} else if err != nil {
			return err
		}
		batch, index := doc.Batch()
		if err := g.print(batch.Slice(index, index+1)); err != nil {
			return err
		}
	}
	return g.out.EndFrame()
}

func (g getter) byIndex(ctx context.Context, number string) iter.Seq2[document.Doc, error] {
	return func(yield func(document.Doc, error) bool) {
		n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if err != nil {
			yield(document.Doc{}, fmt.Errorf("%.40q is not the number of a document; give one on each line, or use --ids", number))
			return
		}
		yield(g.dataset.Get(ctx, n))
	}
}

// serve answers each line of a file. Whoever writes to a stream may be waiting for the answer.
func (g getter) serve(ctx context.Context, path string, find lookUp) error {
	file, info, err := storage.Open(ctx, path)
	if err != nil {
		return fmt.Errorf("%w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if info.Kind != storage.Stream {
		// Looking for a byte order mark waits for three bytes, which a short request lacks.
		text = transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	}
	requests := bufio.NewScanner(text)
	requests.Buffer(nil, maxRequestBytes)
	line := int64(1)
	for ; err == nil && requests.Scan(); line++ {
		request := requests.Text()
		if line == 1 {
			request = strings.TrimPrefix(request, "\ufeff")
		}
		if request == "" && !g.framed {
			continue
		}
		if err := cmp.Or(g.answer(ctx, find, request), ctx.Err()); err != nil {
			return &input.Error{Path: path, Line: line, Err: err}
		}
		if info.Kind == storage.Stream {
			err = g.out.Flush()
		}
	}
	if requests.Err() != nil {
		return &input.Error{Path: path, Line: line, Err: requests.Err()}
	}
	return err
}
