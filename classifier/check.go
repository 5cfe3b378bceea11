package classifier

import (
	"errors"

	"github.com/mulligan-ci/mulligan/classifier/internal/match"
)

// Check refuses a signature that is malformed or too loose.
func (s Signature) Check() (warning string, err error) {
	for _, expr := range s.Patterns {
		p, err := match.Parse(expr)
		if err != nil {
			return "", err
		}
		if p.Match(nil) {
			return "", errors.New("the pattern matches the empty line")
		}
	}
	return "", nil
}
