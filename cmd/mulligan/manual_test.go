package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is the README, one of its neighbours, or a page under docs.
type manualPage struct {
	name, text            string
	links, anchors, spans []string
	blocks                map[string][]string // by language
}

// checkout stays the repository's root when a test changes directory.
func checkout(t *testing.T) fs.FS {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return os.DirFS(root)
}

func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		names, _ := fs.Glob(checkout(t), pattern) // the patterns are well formed
		for _, name := range names {
			source, err := fs.ReadFile(checkout(t), name)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, parsePage(name, source))
		}
	}
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return pages
}

func parsePage(name string, source []byte) manualPage {
	page := manualPage{name: name, text: string(source), blocks: map[string][]string{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			page.note(node, source)
		}
		return ast.WalkContinue, nil
	})
	return page
}

func (p *manualPage) note(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.Heading:
		title := strings.ToLower(string(node.Lines().Value(source)))
		p.anchors = append(p.anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(title, ""), " ", "-"))
	case *ast.Text:
		if node.Parent().Kind() == ast.KindCodeSpan {
			p.spans = append(p.spans, string(node.Value(source)))
		}
	case *ast.FencedCodeBlock:
		language := string(node.Language(source))
		p.blocks[language] = append(p.blocks[language], string(node.Lines().Value(source)))
	}
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := readManual(t)
	linked := map[string]bool{}
	for _, page := range pages {
		for _, link := range slices.DeleteFunc(page.links, func(link string) bool { return strings.Contains(link, "://") }) {
			target := page.name
			file, anchor, _ := strings.Cut(link, "#")
			if file != "" {
				target = path.Join(path.Dir(page.name), file)
			}
			linked[target] = true
			at := slices.IndexFunc(pages, func(p manualPage) bool { return p.name == target })
			if _, err := fs.Stat(checkout(t), target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.name, link)
			} else if anchor != "" && at >= 0 && !slices.Contains(pages[at].anchors, anchor) {
				t.Errorf("%s links to %s, which is no heading", page.name, link)
			}
		}
	}
	for _, page := range pages {
		if strings.HasPrefix(page.name, "docs/") && !linked[page.name] {
			t.Errorf("no page links to %s", page.name)
		}
	}
}

func TestThePathsInTheManualExist(t *testing.T) {
	ours := regexp.MustCompile(`^(?:\./)?((?:app|classifier|cmd|db|deploy|docs|handlers|internal|\.ci)/[a-z0-9_./*-]*)$`)
	for _, page := range readManual(t) {
		for _, span := range page.spans {
			if found := ours.FindStringSubmatch(span); found != nil {
				if matches, _ := fs.Glob(checkout(t), strings.TrimRight(found[1], "/.")); len(matches) == 0 {
					t.Errorf("%s names %s, which does not exist", page.name, span)
				}
			}
		}
	}
}
