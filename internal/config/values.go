package config

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// text returns a value that is not blank, exactly as it is written.
func (p *parser) text(e entry) (string, bool) {
	// YAML takes " #5" for a comment; people rarely mean it as one.
	cutShort := e.value.Style == 0 && len(e.comment) > 1 && !strings.ContainsAny(e.comment[1:2], " \t#")
	switch {
	case e.value.Kind != yaml.ScalarNode:
		p.fail(e.line, "%s must be text, not %s; if it is meant as text, put it in single quotes", e.key, describe(e.value))
	case e.value.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(e.value.Tag, "!!"):
		p.fail(e.line, "%s begins with !, which YAML takes for a tag; put it in single quotes", e.key)
	case isNull(e.value) && cutShort:
		p.fail(e.line, "%s has no value, since # begins a comment; put it in single quotes", e.key)
	case isNull(e.value), strings.TrimSpace(e.value.Value) == "":
		p.fail(e.line, "%s has no value", e.key)
	default:
		if cutShort {
			p.warn(e.line, "%s ends before %s, since # begins a comment; put it in single quotes to keep all of it", e.key, quote(e.comment))
		}
		return strings.TrimRight(e.value.Value, "\n"), true
	}
	return "", false
}

// name is text without spaces or a word processor's quotes around it.
func (p *parser) name(e entry) (string, bool) {
	text, ok := p.text(e)
	text, _ = withoutCurlyQuotes(strings.TrimSpace(text))
	return text, ok
}

func withoutCurlyQuotes(text string) (string, bool) {
	for _, pair := range [][2]string{{"‘", "’"}, {"“", "”"}} {
		if inner, ok := strings.CutPrefix(text, pair[0]); ok {
			if inner, ok = strings.CutSuffix(inner, pair[1]); ok && inner != "" {
				return inner, true
			}
		}
	}
	return text, false
}

// word returns a scalar in lower case, and "" for anything else.
func word(node *yaml.Node) string {
	text, _ := withoutCurlyQuotes(strings.TrimSpace(node.Value))
	return strings.ToLower(text)
}

// choice returns one of choices, or "" after an error.
func (p *parser) choice(e entry, choices ...string) string {
	if slices.Contains(choices, word(e.value)) {
		return word(e.value)
	}
	hint := ""
	if meant := closest(word(e.value), choices); meant != "" {
		hint = "; did you mean " + quote(meant) + "?"
	}
	p.fail(e.line, "%s must be %s, not %s%s", e.key, oneOf(choices), describe(e.value), hint)
	return ""
}

func truth(node *yaml.Node) (value, ok bool) {
	switch word(node) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

func (p *parser) boolean(e entry) bool {
	value, ok := truth(e.value)
	if !ok {
		p.fail(e.line, "%s must be true or false, not %s", e.key, describe(e.value))
	}
	return value
}

func (p *parser) count(e entry) int {
	n, err := strconv.ParseInt(strings.TrimSuffix(word(e.value), ".0"), 10, 32)
	if err != nil || n < 0 {
		p.fail(e.line, "%s must be a whole number, 0 or more, not %s", e.key, describe(e.value))
	}
	return int(n)
}

// issue reads 12, '#12', and a bare #12, which YAML takes for a comment.
func (p *parser) issue(e entry) int {
	text := word(e.value)
	if fields := strings.Fields(e.comment); isNull(e.value) && len(fields) > 0 {
		text = fields[0]
	}
	n, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 32)
	if err != nil || n < 1 {
		p.fail(e.line, "%s must be the number of an issue in this repository, such as 12, not %s", e.key, describe(e.value))
	}
	return int(n)
}

func (p *parser) date(e entry) time.Time {
	// 01/03/2027 is two different days, so it has no layout.
	for _, layout := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", time.RFC3339, time.DateTime, "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	} {
		if day, err := time.Parse(layout, strings.ToUpper(word(e.value))); err == nil {
			return day.UTC()
		}
	}
	p.fail(e.line, "%s must be a date such as 2027-03-01 (year, month, day), not %s", e.key, describe(e.value))
	return time.Time{}
}
