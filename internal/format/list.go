package format

import (
	"bytes"
	"fmt"
	"strings"
)

// All are the formats. The first is the default.
var All = []Format{
	docBin{},
	pack{},
}

// Names returns the names of the formats.
func Names() (names []string) {
	for _, f := range All {
		names = append(names, f.Info().Name)
	}
	return names
}

// Lookup returns the format that has a name. The error lists the names that there are.
func Lookup(name string) (Format, error) {
	for _, f := range All {
		if f.Info().Name == name {
			return f, nil
		}
	}
	return nil, fmt.Errorf("%q is not known; use %s", name, OneOf(Names()))
}

// InfoOf returns what the format of a name declares, or the zero value if there is none.
func InfoOf(name string) Info {
	if f, err := Lookup(name); err == nil {
		return f.Info()
	}
	return Info{}
}

// InfoOfPath returns what the format declares whose extension a path has, in any letter case, or the zero value.
func InfoOfPath(path string) Info {
	for _, f := range All {
		info := f.Info()
		if start := len(path) - len(info.Extension); start >= 0 && strings.EqualFold(path[start:], info.Extension) {
			return info
		}
	}
	return Info{}
}

// StandaloneExtensions returns the extensions by which a file is a shard wherever it is.
func StandaloneExtensions() (extensions []string) {
	for _, f := range All {
		if f.Info().Standalone {
			extensions = append(extensions, f.Info().Extension)
		}
	}
	return extensions
}

// Detect returns the format of a shard by its first bytes, or else by its path, or else the default.
func Detect(path string, head []byte) Format {
	for _, f := range All {
		if magic := f.Info().Magic; magic != "" && bytes.HasPrefix(head, []byte(magic)) {
			return f
		}
	}
	if f, err := Lookup(InfoOfPath(path).Name); err == nil {
		return f
	}
	return All[0]
}

// OneOf words two or more choices for a message, as "a, b or c".
func OneOf(choices []string) string {
	last := len(choices) - 1
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
