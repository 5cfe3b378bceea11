package classifier

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// benchmarkLogs returns the files in $MULLIGAN_TEST_LOGS, or else our scenarios, each after a long build.
func benchmarkLogs(b *testing.B) (logs [][]byte) {
	if directory := os.Getenv("MULLIGAN_TEST_LOGS"); directory != "" {
		files, _ := filepath.Glob(filepath.Join(directory, "*"))
		for _, file := range files {
			log, err := os.ReadFile(file)
			if err != nil {
				b.Fatal(err)
			}
			logs = append(logs, log)
		}
		return logs
	}
	var build strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&build, "[%3d%%] \x1b[32mBuilding CXX object src/CMakeFiles/core.dir/part_%d.cpp.o\x1b[0m\n", i/20, i)
	}
	for _, s := range scenarios(b) {
		logs = append(logs, []byte(stamped(failedStep(build.String()+s.log))))
	}
	return logs
}

func stamped(log string) string {
	const stamp = "2026-03-04T10:00:00.1234567Z "
	return stamp + strings.ReplaceAll(strings.TrimSuffix(log, "\n"), "\n", "\n"+stamp) + "\n"
}

func manySignatures(n int) []Signature {
	words := strings.Fields("connection worker cache upload database lock server request device thread queue shard handler session")
	signatures := make([]Signature, n)
	for i := range signatures {
		pattern := fmt.Sprintf(`%s %s (?:failed|lost) on node-\d+: code E%04d`, words[i%len(words)], words[i/len(words)%len(words)], i)
		signatures[i] = Signature{ID: fmt.Sprint("s", i), Verdict: Flaky, Retry: true, Patterns: []string{pattern}}
	}
	return signatures
}

// BenchmarkClassify includes making the classifier, as a use of the command does.
func BenchmarkClassify(b *testing.B) {
	logs := benchmarkLogs(b)
	for _, more := range []int{0, 3000} {
		b.Run(fmt.Sprintf("%d_more_signatures", more), func(b *testing.B) {
			signatures, size := append(manySignatures(more), Builtin()...), 0
			for _, log := range logs {
				size += len(log)
			}
			b.SetBytes(int64(size))
			for b.Loop() {
				c, err := New(signatures, Options{})
				for i := 0; err == nil && i < len(logs); i++ {
					_, err = c.Classify(bytes.NewReader(logs[i]), Job{})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
