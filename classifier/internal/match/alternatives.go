package match

import "strings"

// alternatives cuts an expression at its outermost bars, looking into a (?:
// group that is all there is. It works on the text, because the parser merges
// alternatives that start alike. Flags hold past a bar, so each part gets those
// before it. A malformed expression has a malformed part.
func alternatives(expr string) []string {
	if !strings.Contains(expr, "|") || strings.Contains(expr, `\Q`) {
		return []string{expr}
	}
	return cut("", expr, nil)
}

func cut(flags, expr string, parts []string) []string {
	start, depth, opened, later := 0, 0, 0, flags
	wrapped := -1 // where a (?: group that began the part has closed
	for i := 0; i <= len(expr); i++ {
		switch {
		case i == len(expr) || expr[i] == '|' && depth == 0:
			if wrapped == i-1 && i > start {
				parts = cut(flags, expr[start+len("(?:"):wrapped], parts)
			} else {
				parts = append(parts, flags+expr[start:i])
			}
			start, flags = i+1, later
		case expr[i] == '\\' && i+1 < len(expr):
			i++
		case expr[i] == '[':
			i = classEnd(expr, i)
		case expr[i] == '(':
			if depth++; depth == 1 {
				opened = i
			}
		case expr[i] == ')':
			depth--
			switch group := expr[opened:i]; {
			case depth != 0:
			case opened == start && strings.HasPrefix(group, "(?:"):
				wrapped = i
			case strings.HasPrefix(group, "(?") && strings.Trim(group[2:], "imsU-") == "":
				later += group + ")"
			}
		}
	}
	return parts
}

// classEnd returns the position of the bracket that closes a class, or the last one if none does.
func classEnd(expr string, open int) int {
	i := open + 1
	if strings.HasPrefix(expr[i:], "^") {
		i++
	}
	for first := i; i < len(expr); i++ {
		switch {
		case expr[i] == '\\':
			i++
		case strings.HasPrefix(expr[i:], "[:") && strings.Contains(expr[i+2:], ":]"): // such as [:alpha:]
			i += 2 + strings.Index(expr[i+2:], ":]") + 1
		case expr[i] == ']' && i > first:
			return i
		}
	}
	return len(expr) - 1
}
