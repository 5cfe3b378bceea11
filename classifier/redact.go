package classifier

import "github.com/mulligan-ci/mulligan/classifier/internal/redact"

// Redact replaces tokens, keys and passwords in text with "[redacted]", and
// keeps its line breaks. Call it before cutting text: half a secret may not be
// recognised. Redacting twice changes nothing more.
func Redact(text string) string { return redact.Text(text) }
