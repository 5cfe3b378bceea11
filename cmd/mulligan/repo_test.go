package main

import "testing"

func TestParseRepo(t *testing.T) {
	for _, text := range []string{
		"acme/widgets.js", " acme/widgets.js/ ", "'acme/widgets.js'", "github.com/acme/widgets.js",
		"https://github.com/acme/widgets.js.git", "git@github.com:acme/widgets.js.git", "ssh://git@ghe:22/acme/widgets.js",
	} {
		if owner, name, err := parseRepo(text); owner != "acme" || name != "widgets.js" || err != nil {
			t.Errorf("%q: %q, %q, %v", text, owner, name, err)
		}
	}
	for _, text := range []string{"", "widgets", "acme/", "/widgets", "acme/widgets/tree", "https://github.com/acme", "acme/two words"} {
		if owner, name, err := parseRepo(text); err == nil {
			t.Errorf("%q was read as %s/%s", text, owner, name)
		}
	}
}
