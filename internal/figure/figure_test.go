package figure_test

import (
	"testing"

	"github.com/corpuspack/corpuspack/internal/figure"
)

func TestRoundingKeepsAllAndNoneApart(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{figure.Share(14, 19), "73.6%"},
		{figure.Share(0, 0), "0.0%"},
		{figure.Share(0, 5000), "0.0%"},
		{figure.Share(1, 5000), "<0.1%"},
		{figure.Share(5, 5000), "0.1%"},
		{figure.Share(4999, 5000), "99.9%"},
		{figure.Share(5000, 5000), "100.0%"},
		{figure.Ratio(0, 5000), "0%"},
		{figure.Ratio(1, 5000), "<0.1%"},
		{figure.Ratio(20, 5000), "0.4%"},
		{figure.Ratio(1349, 5000), "27%"},
		{figure.Ratio(4999, 5000), "99.9%"},
		{figure.Ratio(5000, 5000), "100%"},
		{figure.Ratio(5001, 5000), "100.1%"},
		{figure.Size(999_949), "999.9 kB"},
		{figure.Size(999_999), "1.0 MB"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
