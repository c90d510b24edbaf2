package datalake

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/corpuspack/corpuspack/input/internal/record"
)

// nullValue is Hive's name for the folder of the rows whose column is null.
const nullValue = "__HIVE_DEFAULT_PARTITION__"

// A column is what a folder named key=value says of the rows below it.
type column struct{ key, value string }

// partitionOf returns the columns in the folders of a file's path. Of two with one key, the outer counts.
func partitionOf(path string) (columns []column) {
	for folder, name := range parts(path) {
		key, value, found := strings.Cut(name, "=")
		if !found || len(folder)+len(name) == len(path) || !utf8.ValidString(name) {
			continue
		}
		if key = unescape(key); !hasKey(columns, key) {
			columns = append(columns, column{key, unescape(value)})
		}
	}
	return columns
}

func hasKey(columns []column, key string) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.key == key })
}

var escapes = regexp.MustCompile(`(%[0-9a-fA-F]{2})+`)

// unescape leaves a percent sign as it is unless it starts the escape of a character.
func unescape(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escaped string) string {
		if plain, err := url.PathUnescape(escaped); err == nil && utf8.ValidString(plain) {
			return plain
		}
		return escaped
	})
}

// tableOf returns the folder of a file's path that holds its first key=value, or else the file.
func tableOf(path string) (table string) {
	for folder, name := range parts(path) {
		if table = folder; strings.Contains(name, "=") {
			break
		}
	}
	return table
}

// Partitions gives files the columns that their folders name. As in pyarrow, a column holds numbers if
// all its values are 32-bit integers, and otherwise strings. The zero value is ready.
type Partitions struct {
	ofStrings set
	keys      map[string][]string // by table
}

// Add takes note of a file. All must be added before the first call of [Partitions.Of].
func (p *Partitions) Add(path string) {
	for _, c := range partitionOf(path) {
		if _, isInteger := asInteger(c.value); !isInteger && c.value != nullValue {
			p.ofStrings.add(c.key)
		}
		if p.keys == nil {
			p.keys = map[string][]string{}
		}
		if table := tableOf(path); !slices.Contains(p.keys[table], c.key) {
			p.keys[table] = append(p.keys[table], c.key)
		}
	}
}

func asInteger(value string) (int64, bool) {
	number, err := strconv.ParseInt(value, 10, 32)
	return number, err == nil && value[0] != '+'
}

// Of returns a file's columns as a JSON object, or "" if it has none. Those that only other files of its table have are null.
func (p *Partitions) Of(path string) string {
	keys := p.keys[tableOf(path)]
	if len(keys) == 0 || !DependsOnOthers(path) {
		return ""
	}
	columns, object := partitionOf(path), []byte("{")
	for _, key := range keys {
		object = record.AppendKey(object, key)
		i := slices.IndexFunc(columns, func(c column) bool { return c.key == key })
		if i < 0 || columns[i].value == nullValue {
			object = append(object, "null"...)
		} else if number, _ := asInteger(columns[i].value); !p.ofStrings[key] {
			object = strconv.AppendInt(object, number, 10)
		} else {
			object = record.AppendString(object, columns[i].value)
		}
	}
	return string(object) + "}"
}
