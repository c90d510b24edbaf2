// Package huggingface knows what the library datasets stores beside its rows: the names of class labels, and the files of save_to_disk.
package huggingface

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// MetadataKey is the key under which a Parquet file or an Arrow schema has the set's features.
const MetadataKey = "huggingface"

// LabelNames returns the names of each ClassLabel, by its dotted key. A list has the key of its elements.
func LabelNames(metadata string) map[string][]string {
	var schema struct {
		Info struct{ Features json.RawMessage }
	}
	names := map[string][]string{}
	if json.Unmarshal([]byte(metadata), &schema) == nil {
		addNames(names, "", schema.Info.Features, 0)
	}
	return names
}

func addNames(all map[string][]string, key string, feature json.RawMessage, depth int) {
	const deepest = 16
	var list []json.RawMessage
	var fields map[string]json.RawMessage
	var names []string
	switch {
	case depth > deepest:
	case json.Unmarshal(feature, &list) == nil && len(list) == 1:
		addNames(all, key, list[0], depth+1)
	case json.Unmarshal(feature, &fields) != nil:
	case string(fields["_type"]) == `"ClassLabel"` && json.Unmarshal(fields["names"], &names) == nil:
		all[key] = names
	case bytes.HasPrefix(fields["_type"], []byte(`"`)): // a List, a Sequence or a value
		addNames(all, key, fields["feature"], depth+1)
	default:
		for name, inner := range fields {
			addNames(all, strings.TrimPrefix(key+"."+name, "."), inner, depth+1)
		}
	}
}

// The files that describe a saved set, and a folder of several splits.
const (
	StateFile  = "state.json"
	infoFile   = "dataset_info.json"
	SplitsFile = "dataset_dict.json"
)

// IsDescription reports whether a file is one of those, by its name and its start.
func IsDescription(name string, head []byte) bool {
	has := func(key string) bool { return bytes.Contains(head, []byte(`"`+key+`":`)) }
	switch name {
	case StateFile:
		return has("_data_files")
	case infoFile:
		return has("citation") || has("builder_name")
	default:
		return name == SplitsFile && has("splits")
	}
}

// IsSet reports whether a folder with these entries holds a set: one that was saved, or one in the library's cache.
func IsSet(entries []string) bool {
	return slices.Contains(entries, infoFile) && slices.ContainsFunc(entries, func(name string) bool { return strings.HasSuffix(name, ".arrow") })
}

// DataFiles returns the files of a set's rows, in order, given its entries and its state if it has one.
// Other Arrow files there are the results of map, or are left from an earlier save, and would repeat the rows.
func DataFiles(entries []string, state []byte) (names []string, _ error) {
	if state == nil {
		return slices.DeleteFunc(slices.Clone(entries), func(name string) bool {
			return !strings.HasSuffix(name, ".arrow") || strings.HasPrefix(name, "cache-")
		}), nil
	}
	var listed struct {
		Data    []struct{ Filename string } `json:"_data_files"`
		Indices []struct{ Filename string } `json:"_indices_data_files"`
	}
	if json.Unmarshal(state, &listed) != nil || len(listed.Data) == 0 {
		return nil, errors.New("it does not list the set's files; save the set again, or give a glob such as 'DIR/*.arrow'")
	} else if len(listed.Indices) > 0 {
		return nil, errors.New("the set is a selection of its files' rows, as early versions of datasets saved one; load it, and save it again")
	}
	for _, file := range listed.Data {
		if !slices.Contains(entries, file.Filename) {
			return nil, errors.New("it lists " + file.Filename + ", which is not beside it; copy the folder again")
		}
		names = append(names, file.Filename)
	}
	return names, nil
}
