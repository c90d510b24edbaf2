package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTheHelpFitsAScreenAndNamesEverything(t *testing.T) {
	root := newRootCommand()
	var printed strings.Builder
	root.SetOut(&printed)
	if err := root.Help(); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(printed.String()), "\n")
	if len(lines) > 40 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > helpWidth }) {
		t.Errorf("this does not fit in 40 lines of %d characters:\n%s", helpWidth, &printed)
	}
	words, flags := strings.Fields(printed.String()), flagNames(root.Flags())
	for _, name := range flags {
		if !slices.Contains(words, "--"+name) && name != "help" && name != "version" {
			t.Errorf("--%s is missing", name)
		}
	}
	for _, command := range listedCommands(root) {
		if !slices.Contains(words, command.Name()) {
			t.Errorf("%s is missing", command.Name())
		}
	}
	for name := range commonFlags {
		if !slices.Contains(flags, name) {
			t.Errorf("--%s is no flag", name)
		}
	}
}
