package gist

import "strings"

const hexDigits = "0123456789abcdefABCDEF"

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isRandom recognises hashes, the parts of a UUID and generated names.
func isRandom(word string) bool {
	if len(word) >= 4 && consistsOf(word, hexDigits) {
		return true
	}
	if len(word) >= 9 && strings.HasPrefix(word, "tmp") {
		return true
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if isDigit(word[i]) != isDigit(word[i-1]) {
			changes++
		}
	}
	return changes >= 3 || changes == 2 && len(word) >= 16 && word != strings.ToLower(word) || isScrambled(word)
}

// isScrambled recognises a long word whose capitals are too many and too scattered for CamelCase.
func isScrambled(word string) bool {
	const shortest = 12
	if len(word) < shortest {
		return false
	}
	capitals, humps := 0, 0
	for i := range len(word) {
		if word[i]-'A' < 26 {
			if capitals++; i > 0 && word[i-1]-'A' >= 26 {
				humps++
			}
		}
	}
	return 3*capitals > len(word) && 6*humps >= len(word)
}

// isPodSuffix recognises the endings that Kubernetes generates, which have no vowels.
func isPodSuffix(word string) bool {
	return (len(word) == 5 || len(word) >= 8 && len(word) <= 10) && consistsOf(word, "bcdfghjklmnpqrstvwxz2456789") && word != "https"
}

func consistsOf(word, alphabet string) bool {
	for i := range len(word) {
		if strings.IndexByte(alphabet, word[i]) < 0 {
			return false
		}
	}
	return true
}

func isComparison(field string) bool {
	switch field {
	case "==", "!=", "===", "!==", "<", "<=", ">", ">=":
		return true
	}
	return false
}

func isCalendar(word string) bool {
	switch word {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "AM", "PM",
		"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec":
		return true
	}
	return false
}

func isUnit(word string) bool {
	switch strings.TrimSuffix(strings.ToLower(word), "s") {
	case "", "n", "u", "µ", "m", "h", "sec", "min", "millisecond", "second", "minute", "hour",
		"b", "kb", "mb", "gb", "kib", "mib", "gib", "byte", "time", "error", "item", "file":
		return true
	}
	return false
}
