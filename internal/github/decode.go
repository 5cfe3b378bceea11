package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"
)

const maxOddTimes = 10

// Decode reads a webhook's payload into go-github's types. A time that is not
// in RFC 3339, as in some of GitHub's own samples, counts as missing.
func Decode[T any](body []byte, into *T) (err error) {
	body = withoutProperties(body)
	for range maxOddTimes {
		err = json.Unmarshal(body, into)
		odd, isTime := errors.AsType[*time.ParseError](err)
		if !isTime {
			break
		}
		body = bytes.ReplaceAll(body, []byte(odd.Value), []byte("null"))
	}
	return err
}

// withoutProperties hides a repository's custom properties from go-github,
// which fails on one that holds a list. The length stays the same.
func withoutProperties(body []byte) []byte {
	key := []byte(`"custom_properties":`)
	if !bytes.Contains(body, key) {
		return body
	}
	return bytes.ReplaceAll(body, key, []byte(`"custom-properties":`))
}
