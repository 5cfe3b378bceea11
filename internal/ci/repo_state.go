package ci

import "time"

// RepoState is a repository with what we keep about it.
type RepoState struct {
	Repo
	Installed   bool
	InstalledAt time.Time
	SweptAt     time.Time
	PausedBy    string
	Config      ConfigState
}

// ConfigState is a repository's configuration as last read.
type ConfigState struct {
	Good   bool   // there has been a good one, or none at all
	Text   string // the last good one
	Error  string // what is wrong with the present one
	Source string // the repository that holds the present one
	ReadAt time.Time
}
