package rulefile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openWithList opens a section. If its heading ends in "from FILE", the section starts with the lines of that file.
func (r *reader) openWithList(heading []string) (section, error) {
	if len(heading) == 0 {
		return noSection, errors.New("the line has only unusual spaces; remove them")
	}
	from := len(heading) - 2
	if from < 1 || heading[from] != "from" {
		return r.open(heading)
	}
	opened, err := r.open(heading[:from])
	if err != nil {
		return nil, err
	}
	name := heading[from+1]
	if err := r.readList(name, opened); err != nil {
		return nil, fmt.Errorf("%.200s: %w", name, err)
	}
	return opened, nil
}

// readList gives a section the lines of a file, which has no headings or comments.
func (r *reader) readList(name string, take section) error {
	text, err := r.listText(name)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(text, "\n") {
		line = strings.Trim(line, " \t\r")
		err := checkText(line)
		if err == nil && line != "" {
			err = take(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

var gzipMagic = []byte{0x1F, 0x8B}

func (r *reader) listText(name string) (string, error) {
	const remedy = "put the list in the folder of the rules, and give only its name"
	if !fs.ValidPath(name) {
		return "", errors.New("this is no name of a file in the folder; " + remedy)
	}
	file, err := r.folder.Open(name)
	if err != nil {
		return "", fmt.Errorf("%w; %s", cmp.Or(errors.Unwrap(err), err), remedy)
	}
	defer func() { _ = file.Close() }()
	text, err := r.readWithinRoom(file)
	if err == nil && bytes.HasPrefix(text, gzipMagic) {
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(bytes.NewReader(text)); err == nil {
			text, err = r.readWithinRoom(unpacked)
		}
		if err != nil && !errors.Is(err, errTooLarge) {
			err = fmt.Errorf("%w; compress or copy the list again", err)
		}
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return string(text), err
}

func (r *reader) readWithinRoom(file io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(file, int64(r.room)+1))
	return text, cmp.Or(err, r.spend(len(text)))
}
