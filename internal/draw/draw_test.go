package draw

import (
	"fmt"
	"testing"
)

// The first is the published first output of SplitMix64 from 0. A change in the others would move stored documents.
func TestChoicesNeverChange(t *testing.T) {
	held := ""
	for i := range 40 {
		if IsHeldOut(7, 0.25, fmt.Sprint("text ", i)) {
			held += fmt.Sprint(" ", i)
		}
	}
	if got := fmt.Sprintf("%x %x%s", scramble(0), Key(7, 3), held); got != "e220a8397b1dcdaf 9aaf21d8296e1e3d 2 7 12 15 17 24 25 38" {
		t.Error(got)
	}
}

func TestSharesAreFairAndNested(t *testing.T) {
	const texts = 50_000
	var held, underBoth int
	for i := range texts {
		if text := fmt.Sprint(i); IsHeldOut(0, 0.1, text) {
			if held++; IsHeldOut(1, 0.1, text) {
				underBoth++
			}
			if !IsHeldOut(0, 0.2, text) {
				t.Fatalf("%s is in the smaller share alone", text)
			}
		}
	}
	if held < 4800 || held > 5200 || underBoth < 430 || underBoth > 570 {
		t.Errorf("%d of %d are held out, and %d under another seed too", held, texts, underBoth)
	}
}

func TestASampleIsIndependentOfTheHeldOutShare(t *testing.T) {
	var sampled, held int
	for i := range 50_000 {
		if text := fmt.Sprint(i); IsSampled(0, 0.1, text) {
			if sampled++; IsHeldOut(0, 0.1, text) {
				held++
			}
		}
	}
	// These are near 5,000 and 500. Any change in them would move stored documents.
	if sampled != 5070 || held != 487 {
		t.Errorf("%d are sampled, and %d of those are held out", sampled, held)
	}
}
