package classifier

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/mulligan-ci/mulligan/classifier/internal/gist"
)

// fingerprintVersion changes whenever the same test and text would get another fingerprint.
const fingerprintVersion = "v1"

// Fingerprint identifies a failure from run to run, by its test and the gist
// of its error: numbers, addresses, times and directories don't count.
func Fingerprint(test, text string) string {
	sum := sha256.Sum256([]byte(gist.Test(test) + "\n" + gist.Error(text)))
	return fingerprintVersion + ":" + hex.EncodeToString(sum[:8])
}
