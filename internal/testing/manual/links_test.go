package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeSpan = regexp.MustCompile("`[^`]*`")
	// A target follows a link's text, a reference's name or an attribute of HTML.
	linkTarget  = regexp.MustCompile(`(?:\]\(|^\[[^\]]+\]:\s+|\b(?:src|href)=")([^\s)"]+)`)
	heading     = regexp.MustCompile(`^#{1,6} +(.*)`)
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	links := 0
	for _, p := range append(readPages(t, "docs"), readPage(t, "README.md"), readPage(t, "testdata/README.md")) {
		for _, l := range p.prose {
			for _, match := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(l.text, ""), -1) {
				links++
				if err := follow(t, p, match[1]); err != nil {
					t.Errorf("%s:%d: %s: %v", p.name, l.number, match[1], err)
				}
			}
		}
	}
	if links == 0 {
		t.Error("no link was found")
	}
}

func follow(t *testing.T, from page, target string) error {
	link, err := url.Parse(target)
	if err != nil || link.IsAbs() {
		return err
	}
	name := from.name
	if link.Path != "" {
		name = path.Join(path.Dir(from.name), link.Path)
	}
	if _, err := fs.Stat(os.DirFS(root), name); err != nil {
		return err
	}
	if link.Fragment != "" && !slices.Contains(readPage(t, name).anchors(), link.Fragment) {
		return fmt.Errorf("%s has no such heading", name)
	}
	return nil
}

// anchors returns the names that GitHub gives to the headings.
func (p page) anchors() (anchors []string) {
	seen := map[string]int{}
	for _, l := range p.prose {
		match := heading.FindStringSubmatch(l.text)
		if match == nil {
			continue
		}
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name]-1)
		}
		anchors = append(anchors, name)
	}
	return anchors
}

func TestAnchors(t *testing.T) {
	p := parsePage("a.md", "# CoNLL-U, `vec.bin`\n## Use\n```sh\n# a comment\n```\n### [Use](b.md)\n")
	if got, want := p.anchors(), []string{"conll-u-vecbin", "use", "use-1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
