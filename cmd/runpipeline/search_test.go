package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The pattern has 5,000 million matches, so a search that went on would not end.
func TestSearchEndsAtALimitAndAtAClosedPipe(t *testing.T) {
	folder := t.TempDir()
	text, patterns, out := filepath.Join(folder, "long.txt"), filepath.Join(folder, "stars.jsonl"), filepath.Join(folder, "out")
	for path, content := range map[string]string{
		text:     strings.Repeat("word ", 100_000),
		patterns: `{"label": "ANY", "pattern": [` + strings.Repeat(`{"OP": "*"}, `, 9) + `{"OP": "*"}]}`,
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args ...string) *exec.Cmd { return exec.CommandContext(t.Context(), "runpipeline", args...) }
	if err := run("--input", text, "--output", out).Run(); err != nil {
		t.Fatal(err)
	}
	if printed, err := run("search", out, "--patterns", patterns, "--count").Output(); string(printed) != "5000050000\n" {
		t.Errorf("counted %s, %v", printed, err)
	}
	if printed, err := run("search", out, "--patterns", patterns, "--limit", "300").Output(); strings.Count(string(printed), "\n") != 300 {
		t.Errorf("printed %.200s, %v", printed, err)
	}
	endless := run("search", out, "--patterns", patterns)
	lines, err := endless.StdoutPipe()
	if err != nil || endless.Start() != nil {
		t.Fatal("the search has not started", err)
	}
	if line, err := bufio.NewReader(lines).ReadString('\n'); !strings.Contains(line, "ANY") {
		t.Errorf("the first line is %q, %v", line, err)
	}
	if _ = lines.Close(); endless.Wait() == nil {
		t.Error("a search that was cut short has succeeded")
	}
}
