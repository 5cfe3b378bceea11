package classifier

import (
	"bufio"
	"io"
)

// Lines calls visit with each line of a log. The text is not redacted, and is
// overwritten after the call.
func Lines(log io.Reader, visit func(text []byte)) error {
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		visit(lines.Bytes())
	}
	return lines.Err()
}
