package classifier

import (
	"regexp"
	"sync"
)

var secrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bgh[pousr]_\w{20,}|(://[^/\s:@]+:)[^/\s@]+(@)`)
})

// Redact replaces the secrets in text with [redacted].
func Redact(text string) string { return secrets().ReplaceAllString(text, "${1}[redacted]${2}") }
