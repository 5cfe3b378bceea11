package terminal

import (
	"slices"

	gfm "github.com/yuin/goldmark/extension/ast"
)

const (
	gutter          = 2
	narrowestColumn = 4
)

// table leaves out empty columns, and cuts the widest until the rest fit.
func (p *page) table(table *gfm.Table, room int) (lines []line) {
	var rows [][]line
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var l look
		if row.Kind() == gfm.KindTableHeader {
			l = faint
		}
		var cells []line
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, oneLine(p.inline(cell, l, false)))
		}
		rows = append(rows, cells)
	}
	widths := columnWidths(rows, room)
	for _, cells := range rows {
		var l line
		for i, cell := range cells {
			if widths[i] > 0 {
				l = append(l, cell.cut(widths[i]).padded(widths[i]+gutter)...)
			}
		}
		lines = append(lines, l)
	}
	return lines
}

func oneLine(cell line) line {
	for i := range cell {
		if cell[i].char == '\n' {
			cell[i].char = ' '
		}
	}
	return cell
}

func columnWidths(rows [][]line, room int) []int {
	widths, total := make([]int, len(rows[0])), -gutter
	for i, header := range rows[0] {
		for _, cells := range rows[1:] {
			widths[i] = max(widths[i], cells[i].width())
		}
		if widths[i] > 0 {
			widths[i] = max(widths[i], header.width())
			total += widths[i] + gutter
		}
	}
	for ; total > room && slices.Max(widths) > narrowestColumn; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}
