package command

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// quotingTag matches the HTML whose content is code or somebody else's words.
var quotingTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<!--|-->|</?(?:pre|code|blockquote|kbd|samp|tt|q|del|s|strike|script|style|textarea)(?:[\s>]|$)`)
})

// ownLines returns the lines that the writer says in their own voice: those of
// paragraphs outside lists and quotes, unless they begin within code or HTML.
func ownLines(body string) []string {
	source := []byte(body)
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	walk := walker{source: source}
	_ = ast.Walk(markdown.Parse(text.NewReader(source)), walk.visit) // visit returns no error
	return walk.lines
}

type walker struct {
	source    []byte
	lines     []string
	depth     int // of quoting elements, which may span blocks
	inComment bool
}

func (w *walker) visit(node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	switch node := node.(type) {
	case *ast.HTMLBlock:
		w.readHTML(node.Lines().Value(w.source))
		if node.HasClosure() {
			w.readHTML(node.ClosureLine.Value(w.source))
		}
	case *ast.RawHTML:
		w.readHTML(node.Segments.Value(w.source))
	case *ast.Text:
		if w.depth == 0 && !w.inComment && isProse(node.Parent()) {
			w.takeLine(node)
		}
	}
	return ast.WalkContinue, nil
}

// A line that is followed by --- turns into a heading, which its writer
// rarely means. One that begins with # fails to start its line.
func isProse(block ast.Node) bool {
	kind := block.Kind()
	return (kind == ast.KindParagraph || kind == ast.KindHeading) && block.Parent().Kind() == ast.KindDocument
}

// takeLine keeps the line, as it was typed, if the text is the first thing on it.
func (w *walker) takeLine(node *ast.Text) {
	start := node.Segment.Start
	if node.Segment.IsEmpty() || w.source[start] != '/' {
		return
	}
	if before := bytes.TrimRight(w.source[:start], " \t"); len(before) > 0 && before[len(before)-1] != '\n' {
		return
	}
	line, _, _ := bytes.Cut(w.source[start:], []byte("\n"))
	line, _, _ = bytes.Cut(line, []byte("<!--"))
	w.lines = append(w.lines, string(line))
}

func (w *walker) readHTML(html []byte) {
	for _, tag := range quotingTag().FindAllString(string(html), -1) {
		switch {
		case tag == "<!--", tag == "-->":
			w.inComment = tag == "<!--"
		case w.inComment:
		case strings.HasPrefix(tag, "</"):
			w.depth = max(w.depth-1, 0)
		default:
			w.depth++
		}
	}
}
