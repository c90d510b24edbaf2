package layout

import (
	"encoding/json"
	"fmt"
)

// The options in a manifest that say what a bad record is, and what to do with one. Each is left out at its default.
const (
	OnErrorOption    = "on-error"
	InvalidOption    = "invalid"
	MaxDocSizeOption = "max-doc-size"
)

// DefaultMaxDocSize is the most bytes that a record may have, unless that option is given.
const DefaultMaxDocSize = 256_000_000

// The options in a manifest that say what else the folder holds.
const (
	HoldoutOption = "holdout"
	LimitOption   = "limit"
	ShuffleOption = "shuffle"
	// CommandOption marks a folder that no job has made.
	CommandOption = "command"
	// PartOption has the name of a folder inside one that has a held-out set.
	PartOption = "part"
	// LabelsOption lists the categories. If they are not given, only the finished job knows them.
	LabelsOption = "labels"
	// LabelColumnsOption lists the columns that a table has for labels, if it has any. No flag sets it.
	LabelColumnsOption = "label-columns"
	// FunnelOption has the names under which the built-in steps drop documents, in order, with commas between them. No flag sets it.
	FunnelOption = "funnel"
	// TokenRowsOption makes a job without vectors write a vocabulary.
	TokenRowsOption = "token-rows"
)

// CheckShardSize refuses a size so small that it is surely a number without its unit.
func CheckShardSize(bytes int64) error {
	if bytes < 1000 {
		return fmt.Errorf("--shard-size is %d bytes; give at least 1KB, with a unit, as in 32MB", bytes)
	}
	return nil
}

// NotGiven is the [OptionText] of a key that has no value.
const NotGiven = "not given"

// OptionText returns one of a manifest's settings as JSON, which is the form in which they are compared.
func OptionText[V any](settings map[string]V, key string) string {
	value, given := settings[key]
	if !given {
		return NotGiven
	}
	encoded, _ := json.Marshal(value) // a manifest holds it
	return string(encoded)
}
