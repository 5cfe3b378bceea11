package config

import (
	"slices"

	"github.com/mulligan-ci/mulligan/classifier"
)

// Globs is a list of job or workflow names, with wildcards.
type Globs []string

// Match reports whether any glob matches the name.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return classifier.MatchGlob(glob, name) })
}
