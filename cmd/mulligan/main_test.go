package main

import (
	"strings"
	"testing"
)

func TestOnlyAKnownShellGetsCompletions(t *testing.T) {
	for args, want := range map[string]int{"completion bash": 0, "completion": 2, "completion tcsh": 2} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), strings.Fields(args), strings.NewReader(""), &stdout, &stderr)
		if status != want || (stdout.Len() > 0) != (want == 0) {
			t.Errorf("%s: status %d, with %d bytes of output\n%s", args, status, stdout.Len(), &stderr)
		}
	}
}
