package input_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/corpuspack/corpuspack/input"
)

// prose returns 8 MB of text, in documents of about some length.
func prose(length int) (rows []row) {
	words := strings.Fields(`the of and to a in that it was said, people government. because through "really" café don't between information`)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 8_000_000 / length {
		var text strings.Builder
		for text.Len() < length {
			text.WriteString(words[random.IntN(len(words))])
			if random.IntN(60) == 0 {
				text.WriteByte('\n')
			} else {
				text.WriteByte(' ')
			}
		}
		rows = append(rows, row{fmt.Sprint(i), text.String(), fmt.Sprint("https://example.com/", i)})
	}
	return rows
}

// BenchmarkFormats reports each format's time as a multiple of that of JSON Lines, for the same text.
// The formats take turns and each keeps its best time, so that other work on the machine cancels out.
func BenchmarkFormats(b *testing.B) {
	for _, length := range []int{200, 4000} {
		b.Run(fmt.Sprint(length, "-byte-documents"), func(b *testing.B) {
			rows, files := prose(length), map[string]string{}
			var members []string
			for _, s := range savers {
				files[s.name] = s.save(rows)
			}
			for _, r := range rows {
				members = append(members, r.ID+".txt", r.Text)
			}
			files["a.tar-of-texts"] = tarred(members...)
			delete(files, "a.zip") // which is compressed
			inFolder(b, files)
			best := map[string]time.Duration{}
			for b.Loop() {
				for name := range files {
					if took := timeReading(b, name, len(rows)); best[name] == 0 || took < best[name] {
						best[name] = took
					}
				}
			}
			for name, took := range best {
				b.ReportMetric(took.Seconds()/best["a.jsonl"].Seconds(), strings.TrimPrefix(name, "a.")+"/jsonl")
			}
			b.ReportMetric(float64(len(rows)*length)/1e6/best["a.jsonl"].Seconds(), "jsonl-MB/s")
		})
	}
}

func timeReading(b *testing.B, name string, want int) time.Duration {
	b.Helper()
	start, count := time.Now(), 0
	for batch, err := range mustPlan(b, input.Options{}, name).Batches(b.Context()) {
		if err != nil {
			b.Fatal(err)
		}
		count += batch.Len()
	}
	if count != want {
		b.Fatalf("%s has %d of %d documents", name, count, want)
	}
	return time.Since(start)
}
