package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestAnAppendInheritsNoFlagThatTakesAPath(t *testing.T) {
	for usage, want := range map[string]string{"a `KEY`": "text <nil>", "a `FILE`": "give that again", "a `PATH`": "give that again"} {
		flags := pflag.NewFlagSet("job", pflag.ContinueOnError)
		value := flags.String("text-key", "", usage)
		err := inheritFlags(t.Context(), flags, "../../testdata/golden/v1")
		if got := fmt.Sprintf("%s %v", *value, err); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want %q", usage, got, want)
		}
	}
}
