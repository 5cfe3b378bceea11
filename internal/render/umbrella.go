package render

import (
	"fmt"

	"github.com/mulligan-ci/mulligan/internal/stats"
)

// Umbrella returns the text between our markers, in at most room bytes.
func Umbrella(r stats.Report, room int) string {
	text := fmt.Sprintf("%s runs passed (%s).\n", r.All.Passed(), r.All.Passed().Percent())
	return text[:min(len(text), max(room, 0))]
}
