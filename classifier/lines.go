package classifier

import (
	"io"

	"github.com/mulligan-ci/mulligan/classifier/internal/logtext"
)

// Lines calls visit with each line of a log, cleaned as Classify sees it. The
// text is not redacted, and is overwritten after the call.
func Lines(log io.Reader, visit func(text []byte)) error { return logtext.Read(log, visit) }
