package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mulligan-ci/mulligan/classifier"
)

// Globs is a list of job or workflow names, with wildcards.
type Globs []string

// Match reports whether any glob matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return classifier.MatchGlob(glob, name) })
}

// globs is strict where a slip would leave retry.never guarding nothing.
func (p *parser) globs(of entry) Globs {
	alone := of.value.Kind == yaml.ScalarNode
	if _, isSwitch := truth(of.value); isSwitch {
		p.fail(of.line, "%s must be a list of names, not %s; ['*'] means all, and [] none", of.key, describe(of.value))
		return nil
	}
	var globs Globs
	for _, e := range p.items(of) {
		glob, ok := p.name(e)
		switch {
		case !ok:
			continue
		case alone && e.value.Style == 0 && strings.IndexAny(glob, "-–—•") == 0:
			p.fail(e.value.Line, "%s is one name; begin each item of a list with a plain - and a space", quote(glob))
		case alone && strings.Contains(glob, ",") && !strings.Contains(glob, "("):
			p.warn(e.line, "%s is one name; for several, write ['one', 'two']", quote(glob))
		default:
			p.doubtGlob(e.line, glob)
		}
		globs = append(globs, glob)
	}
	return globs
}

func (p *parser) doubtGlob(line int, glob string) {
	switch {
	case strings.Count(glob, "(") > strings.Count(glob, ")") && !strings.HasSuffix(glob, "*"):
		p.warn(line, "%s has no closing parenthesis; inside [ ], put a name that holds a comma in single quotes", quote(glob))
	case strings.HasPrefix(glob, "^"), strings.HasSuffix(glob, "$"), strings.Contains(glob, ".*"):
		p.warn(line, "%s is read as a glob, not a regular expression: only * and ? are special", quote(glob))
	case strings.HasPrefix(glob, "!"):
		p.warn(line, "%s excludes nothing: ! is plain text in a name", quote(glob))
	case !strings.Contains(glob, "/") && (strings.HasSuffix(glob, ".yml") || strings.HasSuffix(glob, ".yaml")):
		p.warn(line, "%s is a file's name; a workflow goes by the name that its runs show", quote(glob))
	}
}
