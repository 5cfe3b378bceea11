package wording

import (
	"slices"
	"strings"
	"sync"
)

// The words of a line that says that something failed, but not why.
var (
	outcomes = wordSet(`fail fails failed failure failures error errors errored exited abort aborted aborting unsuccessful`)
	fillers  = wordSet(`a an the this that of to in on at for from with while during after by and or if is was were has have had been
		be it its one some all see above below previous more details log logs output fatal critical unexpected unhandled
		occurred encountered finished completed ended returned exit exiting code status non-zero nonzero stopping
		command process subprocess script task step stage job build session target hook action plugin provisioner
		run runs running execute executing execution set up setup prepare preparing preparation provisioning
		initialize initializing initialization bootstrap cleanup present`)
)

// ownWork begins the words for work that can fail by itself.
var ownWork = strings.Fields(`test spec lint check compil valid verif format assert type audit cover migrat scan analy pars link`)

func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// IsBare reports whether a line only says that something failed, as wrappers
// do: besides a name or two, it has none but the words that suit any failure.
func IsBare(line string) bool {
	const mostNames = 2
	failed, names := false, 0
	unquoted, _ := SplitQuotes(line)
	for i, field := range strings.Fields(unquoted) {
		word := strings.ToLower(strings.TrimFunc(field, func(r rune) bool { return r >= 0x80 || !isWordByte[r] }))
		switch {
		case outcomes()[word]:
			failed = failed || i > 0 || strings.HasPrefix(word, "fail")
		case word == "" || fillers()[word]:
		case slices.ContainsFunc(ownWork, func(stem string) bool { return strings.HasPrefix(word, stem) }):
			return false
		case strings.ContainsAny(word, "/.-_#@=:0123456789"):
		case Of(word).Any(Trouble | Hint | Assertion):
			return false
		default:
			names++
		}
	}
	return failed && names <= mostNames
}
