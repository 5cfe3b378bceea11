package ci

// OtherCommit is ErrWrongCommit with the commits that the build checked out.
// Only the forge can tell whether one of them is the reported commit's merge.
type OtherCommit struct {
	Built []string
}

func (o *OtherCommit) Error() string { return ErrWrongCommit.Error() }

func (o *OtherCommit) Unwrap() error { return ErrWrongCommit }
