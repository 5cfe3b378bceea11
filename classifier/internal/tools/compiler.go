package tools

import (
	"strings"

	"github.com/mulligan-ci/mulligan/classifier/internal/wording"
)

// The "file:line:column: error:" of GCC, which Clang, javac, GHC, Swift, mypy and many linters share.
func init() {
	on(`^(?:Error: )?\s*(?:[A-Z]:)?[^\s:]+:\(?\d+(?:[:,.-]\d+)*[-(),\d]*: (?:fatal )?(?:error|Error)(?::| \w+:|$)`, compilerError)
	on(`undefined reference to |^Undefined symbols for architecture|^(?:\S*/)?ld(?:\.\w+)?: (?:error: |cannot find -l|library not found)|multiple definition of `,
		func(l *log, at int, _ []string) { l.complaint(at, l.indented(at)) })
	wrapUp(
		`^\S*make(\.exe)?(\[\d+\])?: (\*\*\* (\[|Waiting for)|(Leaving|Entering) directory|Target .* not remade)`, `recipe for target .* failed$`,
		`^ninja: build stopped`, `^\d+ (warnings? and \d+ )?errors?( generated\.)?$`, `^compilation terminated`, `error: ld returned \d`,
		`^-- Configuring incomplete`, `^-- Running vcpkg install - failed`, `^CMake Error: CMAKE_\w+_COMPILER not set, after`, `^See also "`, `^Call Stack \(most recent`, `^ +(Build|CMake) step for \S+ failed`, `^CMake Error at \S+FetchContent`)
	success(`^-- Build files have been written`)
}

func compilerError(l *log, at int, _ []string) {
	if holds("error: -[", "error: downloading", "error: unable to connect")(l.text(at)) {
		return
	}
	depth := wording.Indent(l.text(at))
	to := l.until(at, func(text string) bool {
		return wording.Indent(text) <= depth && !strings.Contains(text, ": note: ") && !wording.Of(text).Any(wording.Quote)
	})
	if to == at && begins("^", "~")(l.text(at+2)) {
		to = at + 2
	}
	f := Finding{Kind: Compile, At: at, From: at, To: to}
	if strings.HasSuffix(l.text(at), ":") || strings.HasSuffix(l.text(at), "]") && strings.Contains(l.text(at), "error: [") {
		f.Detail = l.text(at + 1)
	}
	l.report(f)
}
