package flaglist

import (
	"slices"
	"testing"
)

func TestSplitReadsWhatJoinWrites(t *testing.T) {
	for list, items := range map[string][]string{
		`a,b`: {"a", "b"}, `"a,b",c`: {"a,b", "c"}, `"say ""hi"""`: {`say "hi"`}, `,text`: {"", "text"}, `""`: {""}, "\"a\nb\"": {"a\nb"},
	} {
		if got := Join(items); got != list {
			t.Errorf("Join(%q) = %q, want %q", items, got, list)
		}
		if got, err := Split(list); err != nil || !slices.Equal(got, items) {
			t.Errorf("Split(%q) = %q, %v, want %q", list, got, err, items)
		}
	}
}

func TestSplitTakesTypedLists(t *testing.T) {
	if got, err := Split(` a , "b, c"`); err != nil || !slices.Equal(got, []string{"a", "b, c"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, list := range []string{"", `"a`} {
		if got, err := Split(list); err == nil {
			t.Errorf("Split(%q) = %q, want an error", list, got)
		}
	}
}
