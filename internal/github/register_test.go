package github

import "testing"

func TestWebURL(t *testing.T) {
	for api, want := range map[string]string{
		DefaultAPIURL:                        "https://github.com",
		"https://api.acme.ghe.com/":          "https://acme.ghe.com",
		"https://api.example.com/api/v3":     "https://api.example.com",
		"http://127.0.0.1:9000/mock/api/v3/": "http://127.0.0.1:9000/mock",
	} {
		if got := WebURL(must(ParseURL(api))); got != want {
			t.Errorf("the site of %s is %s, want %s", api, got, want)
		}
	}
}
