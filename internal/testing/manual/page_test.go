package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../../.."

// A page is a Markdown file, divided into its prose and its fenced blocks.
type page struct {
	name   string // its path from the root, with slashes
	prose  []line
	blocks []block
}

type line struct {
	number int
	text   string
}

type block struct {
	start int // the number of the opening fence's line
	kind  string
	lines []line
}

func (b block) text() string {
	var text strings.Builder
	for _, l := range b.lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// A fence may stand in a list or a quotation.
var opensBlock = regexp.MustCompile("^[\\s>*+\\-\\d.]*(`{3,}|~{3,})(.*)$")

func parsePage(name, text string) page {
	p := page{name: name}
	fence, number := "", 0
	for raw := range strings.Lines(text) {
		number++
		l := line{number, strings.TrimRight(raw, "\r\n")}
		switch opening := opensBlock.FindStringSubmatch(l.text); {
		case fence != "" && strings.TrimSpace(l.text) == fence:
			fence = ""
		case fence != "":
			last := &p.blocks[len(p.blocks)-1]
			last.lines = append(last.lines, l)
		case opening != nil:
			fence = opening[1]
			p.blocks = append(p.blocks, block{start: number, kind: opening[2]})
		default:
			p.prose = append(p.prose, l)
		}
	}
	return p
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(name, string(text))
}

// readPages reads the pages under a folder, at any depth.
func readPages(t *testing.T, folder string) (pages []page) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(root), folder, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".md") {
			pages = append(pages, readPage(t, name))
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages in %s: %v", len(pages), folder, err)
	}
	return pages
}
