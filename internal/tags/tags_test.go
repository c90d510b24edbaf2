package tags

import (
	"fmt"
	"strings"
	"testing"
)

func TestEverySchemeGivesTheSameEntities(t *testing.T) {
	for scheme, sequence := range map[string]string{
		"IOB1":  "I-A I-A I-A B-A O I-B-2 I-A",
		"IOB2":  "B-A I-A I-A B-A O B-B-2 B-A",
		"IOE2":  "I-A I-A E-A E-A O E-B-2 E-A",
		"BILUO": "B-A I-A L-A U-A O U-B-2 U-A",
		"BIOES": "B-A I-A E-A S-A O S-B-2 S-A",
		"BMES":  "B_A M_A E_A S_A O S_B-2 S_A",
	} {
		if got, _, err := Entities(nil, strings.Fields(sequence), nil); fmt.Sprint(got) != "[{0 3 A} {3 4 A} {5 6 B-2} {6 7 A}]" {
			t.Errorf("%s: got %v, %v", scheme, got, err)
		}
	}
}

func TestWhatIsNoSequenceIsRefused(t *testing.T) {
	for _, sequence := range []string{"O PER", "O B-", "O o", "O -", "S-A I-A", "L-A L-A"} {
		if _, at, err := Entities(nil, strings.Fields(sequence), nil); err == nil || at != 1 {
			t.Errorf("%s: got %v at %d", sequence, err, at)
		}
	}
}

func TestRenamesDivideAtTheLastSign(t *testing.T) {
	if renames, err := ParseRenames([]string{"<=50K=low", "MISC="}); fmt.Sprint(renames) != "map[<=50K:low MISC:]" {
		t.Errorf("got %v, %v", renames, err)
	}
	if _, err := ParseRenames([]string{"a=b", "a=c"}); err == nil {
		t.Error("one label has two new names")
	}
}
