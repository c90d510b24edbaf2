package main

import (
	"strings"
	"testing"
)

func TestNearestRefusesATextInAnotherEncoding(t *testing.T) {
	c := &nearestCommand{table: "table.txt"}
	if err := c.check(newNearestCommand(), []string{"out", "caf\xe9"}); err == nil || !strings.Contains(err.Error(), "set the terminal to UTF-8") {
		t.Errorf("got %v", err)
	}
}
