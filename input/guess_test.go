package input_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/corpuspack/corpuspack/input"
)

// Reading past a record that is too long would take as long as that record is, after the job has already refused it.
func TestGuessSkipsBadRecordsButEndsAtOneThatIsTooLong(t *testing.T) {
	const limit = 1000
	for _, c := range []struct {
		name, first string
		wantKey     string
	}{
		{"bad", `{"body": `, "body"},
		{"too long", `{"body": "` + strings.Repeat("a", limit) + `"}`, ""},
	} {
		path := filepath.Join(t.TempDir(), "a.jsonl")
		if err := os.WriteFile(path, []byte(c.first+"\n"+strings.Repeat(`{"body": "A text."}`+"\n", 3)), 0o600); err != nil {
			t.Fatal(err)
		}
		plan, err := input.NewPlan(t.Context(), []string{path}, input.Options{MaxDocSize: limit})
		if err != nil {
			t.Fatal(err)
		}
		guessed, found := plan.Guess(t.Context())
		if found != (c.wantKey != "") || found && guessed.TextKey != c.wantKey {
			t.Errorf("after a record that is %s: found is %v, with the key %q", c.name, found, guessed.TextKey)
		}
	}
}
