// Package flaglist reads and writes the value of a flag that takes a list. The value is a row of CSV, so that an item in quotes may hold a comma.
package flaglist

import (
	"encoding/csv"
	"errors"
	"strings"
)

// Split returns the items of a list, without the spaces around them. A line break also separates items.
func Split(list string) (items []string, _ error) {
	reader := csv.NewReader(strings.NewReader(list))
	reader.TrimLeadingSpace = true
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, errors.New("give them with commas between them, and quotes around one that holds a comma")
	}
	for _, row := range rows {
		for _, item := range row {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items, nil
}

// Join returns the list that [Split] reads as these items.
func Join(items []string) string {
	if len(items) == 1 && items[0] == "" {
		return `""` // CSV would have an empty line, which is no row
	}
	var row strings.Builder
	_ = csv.NewWriter(&row).WriteAll([][]string{items}) // a builder cannot fail
	return strings.TrimSuffix(row.String(), "\n")
}
