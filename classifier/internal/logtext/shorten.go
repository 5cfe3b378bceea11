package logtext

import (
	"strings"
	"unicode/utf8"
)

const ellipsis = " … "

// Shorten cuts the middle out of a text longer than limit bytes. It cuts
// between words where it can: half a secret would escape redaction.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	room := limit - len(ellipsis)
	head, tail := text[:room*2/3], text[len(text)-room/3:]
	if space := strings.LastIndexByte(head, ' '); space > len(head)/2 {
		head = head[:space]
	}
	if space := strings.IndexByte(tail, ' '); space >= 0 && space < len(tail)/2 && !strings.HasPrefix(tail, "..") {
		tail = tail[space+1:]
	}
	for len(head) > 0 && !utf8.RuneStart(text[len(head)]) {
		head = head[:len(head)-1]
	}
	for len(tail) > 0 && !utf8.RuneStart(tail[0]) {
		tail = tail[1:]
	}
	return head + ellipsis + tail
}
