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
	as := addFormFlags(flags, "text", "jsonl", "tokens", "conllu")
	command.Args = func(*cobra.Command, []string) error {
		if given := slices.DeleteFunc([]string{"id", "index", "ids", "indexes"}, func(name string) bool { return !flags.Changed(name) }); len(given) != 1 {
			return errors.New("give exactly one of --id, --index, --ids and --indexes")
		}
		return as.check()
	}
	command.RunE = onDataset(func(ctx context.Context, _ string, d *dataset.Dataset) error {
		return as.print(func(w *export.Writer) error {
			g := getter{d, w}
			switch {
			case flags.Changed("id"):
				return g.byID(ctx, *id)
			case flags.Changed("index"):
				return g.byIndex(ctx, strconv.FormatUint(*index, 10))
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
	out     *export.Writer
}

func (g getter) byID(ctx context.Context, id string) error {
	docs, err := g.dataset.Find(ctx, id)
	for _, doc := range docs {
		err = errors.Join(err, g.out.Write(doc))
	}
	return err
}

func (g getter) byIndex(ctx context.Context, number string) error {
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
	if err != nil {
		return fmt.Errorf("%.40q is not the number of a document; give one on each line, or use --ids", number)
	}
	doc, err := g.dataset.Get(ctx, n)
	if err != nil {
		return err
	}
	return g.out.Write(doc)
}

// serve answers each line of a file. Whoever writes to a stream may be waiting for the answer.
func (g getter) serve(ctx context.Context, path string, answer func(context.Context, string) error) error {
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
		if request == "" {
			continue
		}
		if err := cmp.Or(answer(ctx, request), ctx.Err()); err != nil {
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
