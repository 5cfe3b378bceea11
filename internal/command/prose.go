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
// paragraphs outside quotes, unless they begin within code or quoting HTML.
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
		w.readBlock(node)
		if node.HasClosure() {
			w.readHTML(node.ClosureLine.Value(w.source))
		}
	case *ast.RawHTML:
		w.readHTML(node.Segments.Value(w.source))
	case *ast.Text:
		if indent, ok := proseIndent(node.Parent()); ok && !node.Segment.IsEmpty() {
			w.takeLine(node.Segment.Start, indent)
		}
	}
	return ast.WalkContinue, nil
}

// proseIndent returns how far a command may be indented in a block, and
// whether the block is prose at all. Four spaces are meant as code, and under a
// list only a line at the margin is meant to stand apart from it. Headings
// count because --- turns the line above into one, which its writer rarely means.
func proseIndent(block ast.Node) (spaces int, ok bool) {
	if kind := block.Kind(); kind != ast.KindParagraph && kind != ast.KindTextBlock && kind != ast.KindHeading {
		return 0, false
	}
	spaces = 3
	for outer := block.Parent(); outer.Kind() != ast.KindDocument; outer = outer.Parent() {
		if outer.Kind() != ast.KindList && outer.Kind() != ast.KindListItem {
			return 0, false
		}
		spaces = 0
	}
	return spaces, true
}

// takeLine keeps the line, as it was typed, if start is the first thing on it.
func (w *walker) takeLine(start, indent int) {
	if w.depth > 0 || w.inComment || w.source[start] != '/' {
		return
	}
	before := bytes.TrimRight(w.source[:start], " ")
	if start-len(before) > indent || len(before) > 0 && before[len(before)-1] != '\n' {
		return
	}
	line, _, _ := bytes.Cut(w.source[start:], []byte("\n"))
	line, _, _ = bytes.Cut(line, []byte("<!--"))
	w.lines = append(w.lines, strings.TrimSuffix(strings.TrimSpace(string(line)), "<br>"))
}

// readBlock finds a command right under a pasted picture or a folded log, where
// Markdown takes it for more HTML.
func (w *walker) readBlock(block *ast.HTMLBlock) {
	underTag := false
	for i := range block.Lines().Len() {
		segment := block.Lines().At(i)
		line := bytes.TrimSpace(segment.Value(w.source))
		if underTag {
			w.takeLine(segment.Start, 0)
		}
		w.readHTML(line)
		underTag = bytes.HasSuffix(line, []byte("</details>")) || bytes.HasPrefix(line, []byte("<img ")) && i == 0
	}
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
