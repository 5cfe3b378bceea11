package stats

import (
	"reflect"
	"slices"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// providerDimension is the dimension that every execution has from its run.
const providerDimension = "provider"

type setting struct{ name, value string }

// profile is the settings of an execution. Executions share theirs, which
// keeps a search through settings within the processor's cache.
type profile struct {
	settings []setting // those that have a value
	complete bool      // the log was read, so a dimension that is missing was not set
}

// setting returns a dimension's value, and whether anything is known of it.
func (p *profile) setting(name string) (value string, known bool) {
	for _, s := range p.settings {
		if s.name == name {
			return s.value, true
		}
	}
	return "", p.complete
}

type profileKey struct {
	dimensions uintptr // the store shares one map between executions that have the same
	provider   string
	sampled    bool
}

type profiles map[profileKey]*profile

func (all profiles) of(run *ci.PastRun, job *ci.PastJob) *profile {
	key := profileKey{reflect.ValueOf(job.Dimensions).Pointer(), run.Provider, job.Sampled}
	p := all[key]
	if p != nil {
		return p
	}
	p = &profile{settings: make([]setting, 0, len(job.Dimensions)), complete: job.Sampled}
	for name, value := range job.Dimensions {
		p.settings = append(p.settings, setting{name, value})
	}
	p.settings = slices.DeleteFunc(p.settings, func(s setting) bool { return s.value == "" })
	if run.Provider != "" && job.Dimensions[providerDimension] == "" {
		p.settings = append(p.settings, setting{providerDimension, run.Provider})
	}
	all[key] = p
	return p
}
