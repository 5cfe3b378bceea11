package cause

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mulligan-ci/mulligan/classifier/internal/steps"
)

// peers finds the hosts in a line, as URLs, as "host:port" and in the words of HTTP clients.
var peers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:https?|wss?|grpc|redis|postgres(?:ql)?|mysql|mongodb|amqp)://(?:[^\s/@]+@)?(\[[\da-f:]+\]|[\w.-]+)|` +
		`host=['"]([\w.-]+)|[Cc]onnect(?:ing|ion)? to ([\w.-]+)(?: port |:\d| \()|` +
		`\b(localhost|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal)\b|(\[::1\]|\B::1:\d)|->([\d.]+):\d`)
})

// isLocal reports whether the fault at a line was in talking to a service of
// the job's own. If the line names no host, the nearest one that does decides,
// and then the command.
func (v *view) isLocal(at, from, to int) bool {
	if text := v.text(at); strings.Contains(text, "lookup ") && !strings.Contains(text, ".invalid") || strings.Contains(text, "ocker daemon") {
		return false
	}
	const reach = 12
	for distance := 0; distance <= reach; distance++ {
		for _, i := range []int{at - distance, at + distance} {
			if local, remote := hostsIn(v.text(i)); i >= from && i <= to && (local || remote) {
				return local
			}
		}
	}
	return v.commandIsLocal(at)
}

// commandIsLocal reports whether the script that was echoed last before a line names a local host.
func (v *view) commandIsLocal(at int) bool {
	const reach = 2000
	inScript := false
	for i := at; i >= max(at-reach, 0); i-- {
		line := v.lines[i]
		if line.Kind != steps.Echo {
			if inScript {
				break
			}
			continue
		}
		if line.Text == "env:" || isIdle(line.Text) || isVariable(line.Text) {
			continue
		}
		inScript = true
		if local, _ := hostsIn(line.Text); local {
			return true
		}
	}
	return false
}

// isVariable recognises "  NAME: value" in a step's environment, which holds addresses that the step may never use.
func isVariable(text string) bool {
	name, _, found := strings.Cut(text, ": ")
	return found && strings.HasPrefix(name, "  ") && name == strings.ToUpper(name)
}

func hostsIn(text string) (local, remote bool) {
	if !strings.ContainsAny(text, ":=") && !strings.Contains(text, "localhost") {
		return false, false
	}
	for _, groups := range peers().FindAllStringSubmatch(text, 8) {
		if isLocalHost(strings.Join(groups[1:], "")) {
			local = true
		} else {
			remote = true
		}
	}
	return local, remote
}

// isLocalHost recognises loopback, Docker's networks, a service's bare name and the names reserved for failing.
func isLocalHost(host string) bool {
	host = strings.TrimSuffix(host, ".")
	if strings.HasPrefix(host, "[") {
		return host == "[::1]"
	}
	for _, prefix := range []string{"127.", "0.0.0.0", "172.17.", "172.18.", "172.19.", "host.docker.internal"} {
		if strings.HasPrefix(host, prefix) {
			return true
		}
	}
	return !strings.Contains(host, ".") && host != "docker" || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".invalid")
}
