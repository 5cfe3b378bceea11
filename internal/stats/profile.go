package stats

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/mulligan-ci/mulligan/internal/ci"
)

// providerDimension is the dimension that every execution has from its run.
const providerDimension = "provider"

type setting struct{ name, value string }

// profile is the settings of an execution. Executions share theirs, which
// keeps a search through settings within the processor's cache.
type profile struct {
	settings []setting // those that have a value, by name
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

// mostValues tells a setting from an identifier, such as a seed or a job's id,
// which explains nothing and would give each execution a profile of its own.
const mostValues = 1000

// identity is the same for executions between which the store shares one map.
func identity(dimensions ci.Dimensions) uintptr { return reflect.ValueOf(dimensions).Pointer() }

type profileKey struct {
	dimensions uintptr
	provider   string
	sampled    bool
}

type profiles struct {
	names     []string // of the dimensions that are settings
	byMap     map[profileKey]*profile
	byContent map[string]*profile
}

func newProfiles(runs []ci.PastRun) *profiles {
	values, seen := map[string]map[string]bool{providerDimension: {}}, map[uintptr]bool{}
	for i := range runs {
		for j := range runs[i].Jobs {
			dimensions := runs[i].Jobs[j].Dimensions
			if seen[identity(dimensions)] {
				continue
			}
			seen[identity(dimensions)] = true
			for name, value := range dimensions {
				if values[name] == nil {
					values[name] = map[string]bool{}
				}
				if len(values[name]) <= mostValues {
					values[name][value] = true
				}
			}
		}
	}
	maps.DeleteFunc(values, func(_ string, distinct map[string]bool) bool { return len(distinct) > mostValues })
	return &profiles{slices.Sorted(maps.Keys(values)), map[profileKey]*profile{}, map[string]*profile{}}
}

func (all *profiles) of(run *ci.PastRun, job *ci.PastJob) *profile {
	key := profileKey{identity(job.Dimensions), run.Provider, job.Sampled}
	if p := all.byMap[key]; p != nil {
		return p
	}
	settings, content := make([]setting, 0, 16), strconv.AppendBool(make([]byte, 0, 256), job.Sampled)
	for _, name := range all.names {
		value := job.Dimensions[name]
		if name == providerDimension {
			value = cmp.Or(value, run.Provider)
		}
		if content = append(append(content, 0), value...); value != "" {
			settings = append(settings, setting{name, value})
		}
	}
	p := all.byContent[string(content)]
	if p == nil {
		p = &profile{slices.Clone(settings), job.Sampled}
		all.byContent[string(content)] = p
	}
	all.byMap[key] = p
	return p
}
