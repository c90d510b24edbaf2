package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
		Use:   "get PATH (--id ID | --index N | --ids FILE | --indexes FILE)",
		Short: "Print chosen documents of an output folder or a shard",
		Example: `  runpipeline get packed --id jan/a.jsonl:7
  runpipeline get packed --index 0 --as tokens
  shuf -i 0-9999 -n 100 | runpipeline get packed --indexes - --as jsonl`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	id := flags.String("id", "", "print every document that has this `ID`")
	index := flags.Uint64("index", 0, "print document `N`, counted from 0")
	ids := flags.String("ids", "", "take an id from each line of `FILE`; - answers standard input as it arrives")
	indexes := flags.String("indexes", "", "likewise, take a number from each line of `FILE`")
	as := addStoredFormFlags(flags)
	command.Args = func(*cobra.Command, []string) error {
		if given := slices.DeleteFunc([]string{"id", "index", "ids", "indexes"}, func(name string) bool { return !flags.Changed(name) }); len(given) != 1 {
			return errors.New("give exactly one of --id, --index, --ids and --indexes")
		}
		return as.check()
	}
	command.RunE = onDataset(func(ctx context.Context, _ string, d *dataset.Dataset) error {
		return as.print(func(w *export.Printer) error {
			g := getter{d, w, as.framed}
			switch {
			case flags.Changed("id"):
				return g.answer(ctx, g.byID, *id)
			case flags.Changed("index"):
				return g.answer(ctx, g.byIndex, strconv.FormatUint(*index, 10))
			case flags.Changed("ids"):
				return g.serve(ctx, *ids, g.byID)
			default:
				return g.serve(ctx, *indexes, g.byIndex)
			}
		})
	})
	return command
}

type getter struct {
	dataset *dataset.Dataset
	out     *export.Printer
	framed  bool
}

type lookUp func(context.Context, string) ([]document.Doc, error)

// answer prints what one request finds. A frame can say that there is nothing, so there that is no failure.
func (g getter) answer(ctx context.Context, find lookUp, request string) error {
	docs, err := find(ctx, request)
	if g.framed && errors.Is(err, dataset.ErrNotFound) {
		err = nil
	}
	for i := 0; i < len(docs) && err == nil; i++ {
		batch, index := docs[i].Batch()
		err = g.out.Print(batch.Slice(index, index+1))
	}
	if err != nil {
		return err
	}
	return g.out.EndFrame()
}

func (g getter) byID(ctx context.Context, id string) ([]document.Doc, error) {
	return g.dataset.Find(ctx, id)
}

func (g getter) byIndex(ctx context.Context, number string) ([]document.Doc, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not the number of a document; give one on each line, or use --ids", number)
	}
	doc, err := g.dataset.Get(ctx, n)
	if err != nil {
		return nil, err
	}
	return []document.Doc{doc}, nil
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
