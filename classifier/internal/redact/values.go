package redact

import (
	"slices"
	"strings"
	"unicode"
)

// isPlaceholder reports whether a value was masked already, or only names a secret.
func isPlaceholder(value string) bool {
	for _, prefix := range []string{mark, "[MASKED]", "[secure]", "[REDACTED]", "***", "${", "$(", "{{"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	if name, ok := strings.CutPrefix(value, "$"); ok {
		return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	}
	return slices.Contains([]string{"", "true", "false", "null", "nil", "<nil>", "none", "undefined"},
		strings.ToLower(strings.TrimRight(value, ",;.)]}")))
}

func hasDigit(_, value string) bool { return strings.ContainsFunc(value, unicode.IsDigit) }

// isNoWord tells a value from the next word of a sentence.
func isNoWord(_, value string) bool {
	return !slices.Contains([]string{
		"a", "and", "are", "argument", "can", "cannot", "expired", "flag", "for", "from", "has", "header", "in", "instead",
		"invalid", "is", "may", "missing", "must", "not", "on", "option", "or", "parameter", "required", "requires",
		"should", "to", "token", "via", "was", "when", "with",
	}, strings.TrimRight(value, ".,:"))
}

// looksRandom tells a generated value from a word, a number, a path or code.
func looksRandom(_, value string) bool {
	value = strings.TrimRight(value, ",;.:)]}")
	if len(value) < 8 || strings.ContainsAny(value, "( ") || strings.Contains(value, "::") || strings.Contains(value, "://") {
		return false
	}
	return hasDigit("", value) && strings.ContainsFunc(value, unicode.IsLetter) || len(value) >= 24 && !strings.ContainsAny(value, "._/") || mixesCase(value)
}

// isKeyMaterial judges the value of a name that only may be a secret's, such as a cache's key.
func isKeyMaterial(lead, value string) bool {
	return !strings.Contains(lead, "CACHE") && !strings.Contains(lead, "PUBLIC") && value[0] != '/' && hasDigit(lead, value)
}

// mixesCase reports whether capitals and small letters are both too many for CamelCase.
func mixesCase(value string) bool {
	upper, lower := 0, 0
	for _, r := range value {
		if unicode.IsUpper(r) {
			upper++
		} else if unicode.IsLower(r) {
			lower++
		}
	}
	return 4*min(upper, lower) >= len(value)
}

// isURLPassword leaves an image's tag before its digest, as in docker://app:1@sha256.
func isURLPassword(lead, _ string) bool { return !strings.HasPrefix(lead, "docker://") }

func isFlagValue(lead, value string) bool {
	return !strings.HasPrefix(value, "-") && !strings.HasPrefix(value, "<") && !strings.Contains(lead, "--no-") && isNoWord(lead, value)
}

// isAssignedSecret judges the value after a name such as "token" or "password".
// Those words also fill compiler errors, source lines and test names, so the
// less the text looks like a setting, the more the value must look like a secret.
func isAssignedSecret(lead, value string) bool {
	name := strings.TrimRight(lead, " \t\\\"']=:>")
	operator := lead[len(name):]
	quoted := strings.HasSuffix(operator, `"`) || strings.HasSuffix(operator, "'")
	lowered := strings.ToLower(name)
	password := strings.Contains(lowered, "passw") || strings.HasSuffix(lowered, "passphrase")
	switch {
	case strings.HasPrefix(name, "--"):
		return true
	case strings.ContainsAny(name, "[") || strings.HasPrefix(lowered, "test") && name != strings.ToUpper(name):
		return looksRandom(lead, value) && (quoted || !strings.Contains(operator, ":"))
	case name == strings.ToUpper(name) && strings.Contains(name, "_"), operator == "=":
		return quoted || !strings.Contains(value, "(") || password
	case quoted:
		return password || lowered != "token" || looksRandom(lead, value)
	case password:
		return isNoWord(lead, value) && !strings.Contains(value, "(") && (len(value) >= 6 && !isTypeName(value) || hasDigit(lead, value))
	}
	return looksRandom(lead, value)
}

func isTypeName(value string) bool {
	return strings.EqualFold(strings.TrimRight(value, ",;)?"), "string") || strings.ContainsAny(value, "<[") && strings.ContainsAny(value, ">]")
}
