package matcher

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// noFeatures is how spaCy stores an analysis that is empty.
const noFeatures = "_"

// normalMorph sorts the features of an analysis such as "Number=Sing|Case=Nom,Acc", and their values, as spaCy does with those in a list.
func normalMorph(morph string) (string, error) {
	if morph == "" || morph == noFeatures {
		return noFeatures, nil
	}
	features := map[string]string{}
	for feature := range strings.SplitSeq(morph, "|") {
		if strings.Count(feature, "=") != 1 {
			return "", fmt.Errorf("%.40q is not a feature; give one such as Number=Sing", feature)
		}
		name, values, _ := strings.Cut(feature, "=")
		features[name] = name + "=" + strings.Join(slices.Sorted(strings.SplitSeq(values, ",")), ",")
	}
	return strings.Join(slices.Sorted(maps.Values(features)), "|"), nil
}

// compareFeatures applies IS_SUBSET, IS_SUPERSET or INTERSECTS to an analysis and a list without repeats.
// In the analysis, Case=Acc,Nom counts as Case=Acc and Case=Nom.
func compareFeatures(morph, operator string, listed []string) bool {
	features, shared := map[string]bool{}, 0
	for feature := range strings.SplitSeq(morph, "|") {
		if name, values, found := strings.Cut(feature, "="); found {
			for value := range strings.SplitSeq(values, ",") {
				features[name+"="+value] = true
			}
		}
	}
	for _, feature := range listed {
		if features[feature] {
			shared++
		}
	}
	switch operator {
	case "IS_SUBSET":
		return shared == len(features)
	case "IS_SUPERSET":
		return shared == len(listed)
	default:
		return shared > 0
	}
}
