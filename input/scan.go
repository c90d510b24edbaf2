package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/corpuspack/corpuspack/input/internal/arrow"
	"github.com/corpuspack/corpuspack/input/internal/csv"
	"github.com/corpuspack/corpuspack/input/internal/datalake"
	"github.com/corpuspack/corpuspack/input/internal/jsonarray"
	"github.com/corpuspack/corpuspack/input/internal/jsonl"
	"github.com/corpuspack/corpuspack/input/internal/parquet"
	"github.com/corpuspack/corpuspack/input/internal/plaintext"
	"github.com/corpuspack/corpuspack/input/internal/record"
	"github.com/corpuspack/corpuspack/input/internal/wet"
	"github.com/corpuspack/corpuspack/input/internal/wiki"
)

func (c *cutter) cutFile(ctx context.Context, file File) (err error) {
	if c.isShard(file) {
		err = c.cutShard(ctx, file)
	} else {
		err = c.cutOpened(ctx, file)
	}
	if err = cmp.Or(c.storeFault(), err); err != nil && !IsDataError(err) {
		return err
	}
	// A file that is being written looks damaged, and must not be skipped for that.
	if err := checkUnchanged(ctx, file); err != nil {
		return err
	}
	return c.skipOrFail(ctx, file.entry(), err, true)
}

func (c *cutter) cutOpened(ctx context.Context, file File) error {
	s, err := openSource(ctx, file, c.Options, c.split.span)
	if err != nil {
		return err
	}
	defer s.close()
	if s.format == CoNLLU {
		if s.entities, err = hasEntityTags(ctx, file, c.Options); err != nil {
			return err
		}
	}
	c.file = s.raw
	defer c.countInput()
	c.unseen = c.watchKeys(file)
	if err := c.cutSource(ctx, s); err != nil {
		return err
	}
	return c.unseen.err()
}

func (c *cutter) cutSource(ctx context.Context, s *source) error {
	limit := int(c.MaxDocSize)
	switch s.format {
	case binary:
		return c.passOver(ctx, s.name)
	case tarArchive, zipArchive:
		return c.cutArchive(ctx, s)
	case Parquet:
		return s.atAnyOffset(func(file *io.SectionReader) error {
			rows, err := parquet.NewScanner(file, file.Size(), limit)
			if err != nil {
				return &Error{Path: s.path, Err: err}
			}
			defer rows.Close()
			s.names = rows.LabelNames()
			return c.cutRecords(ctx, s, rows)
		})
	case Arrow:
		return c.cutArrow(ctx, s)
	case IOB:
		return c.cutTagged(ctx, s)
	case Wiki:
		return c.cutRecords(ctx, s, wiki.NewScanner(s.text, s.start, limit))
	case CSV:
		rows, err := csv.NewScanner(s.text, s.start, c.csv())
		if err != nil {
			return &Error{Path: s.path, Err: err}
		}
		return c.cutRecords(ctx, s, rows)
	case JSON:
		return c.cutRecords(ctx, s, jsonarray.NewScanner(s.text, s.start, limit))
	case WET:
		return c.cutRecords(ctx, s, wet.NewScanner(s.text, limit))
	case CoNLLU:
		s.kind = treebank
		return c.cutRecords(ctx, s, &treebankScanner{sentences: plaintext.NewScanner(s.text, plaintext.Paragraph, s.start, limit), limit: limit})
	default:
		return c.cutRecords(ctx, s, plaintext.NewScanner(s.text, c.unit(s.format), s.start, limit))
	}
}

func (c *cutter) cutRecords(ctx context.Context, s *source, scanner record.Scanner) error {
	isJSON, isTyped := s.format == JSON || s.format == JSONL, s.format == Parquet || s.format == Arrow
	numbered := s.format == JSON || isTyped || s.format == WET
	mayBeTokenized := (isJSON || isTyped) && c.TokensKey == "" && len(c.TextKeys) == 0
	if c.TokensKey != "" && s.format.hasFields() {
		s.kind = tokenLists
	}
	partition := datalake.NewFieldAdder(s.partition, isTyped)
	if (s.format == JSON || s.format == CSV) && len(c.labels().Keys()) > 0 {
		scanner = &taskScanner{rows: scanner, labels: c.labels()}
	}
	table, isTable := scanner.(crReporter)
	for r := (rawRecord{entry: s.entry}); ; {
		data, at, err := scanner.Next()
		r.Place = at
		if numbered {
			r.number++
		}
		switch bad, isBad := errors.AsType[record.Bad](err); {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a cut, not an end
			return nil
		case c.endsAtLongRecord && errors.Is(err, record.ErrTooLong):
			return errQuota
		case isBad:
			err = c.skipOrFail(ctx, s.entry, r.fault(0, c.explainTooLong(s.format, bad.Err)), false)
		case err != nil:
			return r.fault(0, err)
		default:
			if isJSON {
				data = jsonl.FromPair(data, c.TextKey)
			}
			if mayBeTokenized && jsonl.IsTokenized(data, c.TextKey) {
				s.kind = tokenLists
			}
			mayBeTokenized = mayBeTokenized && !jsonl.IsValid(data) // the first record that is valid JSON decides
			if s.format.hasFields() {
				data = partition.Add(data)
				err = c.unseen.note(data)
			}
			r.lostCRs = isTable && table.LostCRs()
			if err == nil {
				err = c.add(ctx, r, data)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c *cutter) cutArrow(ctx context.Context, s *source) error {
	cut := func(rows *arrow.Scanner, err error) error {
		if err != nil {
			return &Error{Path: s.path, Err: err}
		}
		s.names = rows.LabelNames()
		return c.cutRecords(ctx, s, rows)
	}
	if head, _ := s.text.Peek(headSize); !arrow.IsFile(head) {
		return cut(arrow.NewStreamScanner(s.text, int(c.MaxDocSize)))
	}
	return s.atAnyOffset(func(file *io.SectionReader) error { return cut(arrow.NewFileScanner(file, int(c.MaxDocSize))) })
}

func (o Options) explainTooLong(format Format, err error) error {
	if err != record.ErrTooLong { //nolint:errorlint // a wrapped one has its own message
		return err
	}
	var remedy string
	switch format {
	case Text:
		remedy = "divide the text with --doc-per line or paragraph, or "
	case CoNLLU:
		remedy = "divide it with # newdoc, or "
	case IOB:
		remedy = "divide it with blank lines and --sentences-per-doc, or "
	}
	return fmt.Errorf("the document is over the limit of %s; %sraise --max-doc-size", humanize.Bytes(uint64(o.MaxDocSize)), remedy)
}
