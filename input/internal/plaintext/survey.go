package plaintext

import (
	"bytes"
	"io"
)

// A Survey says how an arbitrary stretch of a text can be joined to its neighbours.
type Survey struct {
	Lines int64 // line endings in the stretch
	// Boundary is the first offset in the stretch at which it is plain, from the
	// stretch alone, that no record is under way. It is 0 if there is none.
	Boundary            int64
	LinesBeforeBoundary int64
}

// NewSurvey reads a stretch of lines or paragraphs to its end.
func NewSurvey(stretch io.Reader, unit Unit) (Survey, error) {
	s := &surveyor{unit: unit}
	_, err := io.CopyBuffer(s, stretch, make([]byte, 256<<10))
	return s.Survey, err
}

type surveyor struct {
	Survey
	unit   Unit
	offset int64
	// blank is whether the current line began in the stretch and is blank so far,
	// but for a last CR, if afterCR.
	blank, afterCR bool
}

func (s *surveyor) Write(data []byte) (int, error) {
	rest := data
	for ; s.Boundary == 0 && len(rest) > 0; rest = rest[1:] {
		s.offset++
		b := rest[0]
		if b != '\n' {
			s.blank = s.blank && !s.afterCR && (b == '\r' || isBlank(rest[:1]))
			s.afterCR = b == '\r'
			continue
		}
		s.Lines++
		if s.unit == Line || s.blank {
			s.Boundary, s.LinesBeforeBoundary = s.offset, s.Lines
		}
		s.blank, s.afterCR = true, false
	}
	s.Lines += int64(bytes.Count(rest, []byte("\n")))
	return len(data), nil
}
