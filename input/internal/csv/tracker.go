package csv

// A state is where in a row some text ends.
type state uint8

const (
	atCell state = iota
	inBareCell
	inQuotes
	afterBackslash // in quotes
	afterQuote     // which closes the cell, unless it is doubled
	afterClosing   // a closing quote and spaces
)

// A tracker follows a row through pieces of text, and keeps none of it.
type tracker struct {
	syntax
	state      state
	separators int
	ended      bool
	// broken means that text follows a closing quote, and escapedQuote that a backslash has escaped one.
	broken, escapedQuote bool
}

func (t *tracker) isOpen() bool { return t.state == inQuotes || t.state == afterBackslash }

func (t *tracker) follow(text []byte) {
	for i := 0; i < len(text) && !t.ended && !t.noQuotes; i++ {
		switch b := text[i]; {
		case t.state == inQuotes:
			if b == '"' {
				t.state = afterQuote
			} else if b == '\\' && t.backslash {
				t.state = afterBackslash
			}
		case t.state == afterBackslash:
			t.state, t.escapedQuote = inQuotes, t.escapedQuote || b == '"'
		case b == '"' && (t.state == atCell || t.state == afterQuote && !t.backslash):
			t.state = inQuotes
		case b == '\n':
			t.ended = true
		case b == t.separator:
			t.state = atCell
			t.separators++
		case t.state == afterQuote || t.state == afterClosing:
			t.state = afterClosing
			if b != ' ' && b != '\r' {
				t.state, t.broken = inBareCell, true
			}
		case b != ' ' || !t.spaced:
			t.state = inBareCell
		}
	}
}
