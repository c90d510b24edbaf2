package wet

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const maxHeaderBytes = 1 << 20

var versionLine = regexp.MustCompile(`^WARC/1\.\d\r?\n$`)

// A header is the lines of a record before its body.
type header struct {
	values map[string]string // by their names in lower case
	size   int               // with the empty line that ends it
	fault  error             // of its first bad line
}

var errNoHeader = errors.New("no whole header of a record is here, so the WET file is damaged; download it again")

// readHeader looks at the header that comes next. After an error, its size is how much of it can be passed over.
func (s *Scanner) readHeader() (h header, _ error) {
	h.values = s.values
	clear(h.values)
	var name string
	for {
		line := s.peekLine(h.size)
		switch whole := bytes.HasSuffix(line, []byte("\n")); {
		case h.size == 0 && !startsRecord(line), !whole && h.size+len(line) >= maxHeaderBytes:
			h.size = max(h.size, 1)
			return h, errNoHeader
		case !whole:
			return h, s.errEnded()
		case h.size == 0:
			if versionLine.Match(line) {
				s.version = append(s.version[:0], line...)
			}
			h.size = len(line)
			continue
		// The next record starts here, so this one has been cut. But a URL may end as a version line does.
		case bytes.HasSuffix(line, s.version) && !bytes.HasSuffix(line[:len(line)-len(s.version)], []byte("/")):
			return h, errNoHeader
		}
		h.size += len(line)
		text := strings.TrimSuffix(string(line[:len(line)-1]), "\r")
		if text == "" {
			return h, nil
		}
		name = h.add(name, text)
	}
}

// add enters a line, and returns its field's name. previous is the name on the line before, which a folded line continues.
func (h *header) add(previous, line string) (name string) {
	name, value, named := strings.Cut(line, ":")
	name = strings.ToLower(name)
	if folded := line[0] == ' ' || line[0] == '\t'; folded && previous != "" {
		name, named = previous, true
		h.values[name] = strings.Trim(h.values[name]+" "+strings.Trim(line, " \t"), " ")
	} else if _, repeated := h.values[name]; !repeated {
		h.values[name] = strings.Trim(value, " \t")
	}
	switch control := strings.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }); {
	case h.fault != nil:
	case control >= 0:
		h.fault = fmt.Errorf("the line %.100q of its header has the control byte 0x%02X; repair the record, or pass --on-error skip", line, line[control])
	case !named:
		h.fault = fmt.Errorf("the line %.100q of its header is not a name and a value; repair the record, or pass --on-error skip", line)
	}
	return name
}

// length returns the stated length of the body.
func (h *header) length() (int64, error) {
	length, err := strconv.ParseUint(h.values["content-length"], 10, 62)
	if err != nil {
		return 0, fmt.Errorf("its Content-Length is %.30q, which is no number of bytes; repair the record, or pass --on-error skip", h.values["content-length"])
	}
	return int64(length), nil
}

// peekLine returns the line at some distance ahead, with its ending if that is within a header's limit.
func (s *Scanner) peekLine(from int) []byte {
	for size := 128; ; size *= 2 {
		to := min(from+size, maxHeaderBytes)
		ahead := s.text.peek(from, to)
		if end := bytes.IndexByte(ahead, '\n'); end >= 0 {
			return ahead[:end+1]
		} else if len(ahead) < size {
			return ahead
		}
	}
}

// startsRecord reports whether some bytes start with the magic, or with as much of it as there is room for.
func startsRecord(ahead []byte) bool {
	return strings.HasPrefix(Magic, string(ahead[:min(len(ahead), len(Magic))]))
}
