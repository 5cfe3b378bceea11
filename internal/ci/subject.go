package ci

// Kind is a kind of work.
type Kind string

// The kinds of work, and what a subject's key holds for each.
const (
	KindRun      Kind = "run"      // the provider's name, a space, the run's key
	KindReport   Kind = "report"   // the commit, a space, the report's name
	KindCommands Kind = "commands" // the pull request's or issue's number
	KindComment  Kind = "comment"  // the pull request's number
	KindFixes    Kind = "fixes"    // nothing
	KindUmbrella Kind = "umbrella" // nothing
	KindSweep    Kind = "sweep"    // nothing; without a repository, the installations
	KindPrune    Kind = "prune"    // nothing, and no repository
)

// Subject is something that may want work. One worker at a time has it.
type Subject struct {
	Kind Kind
	Repo int64
	Key  string
}
