package fakeci

import (
	"fmt"
	"os"
	"path/filepath"
)

// ProvidersFile writes a providers file with an entry for the server, and
// returns its path. The entry gets the given keys too, and expects the token in
// the variable TokenEnv.
func (s *Server) ProvidersFile(keys string) string {
	path := filepath.Join(s.t.TempDir(), "providers.yml")
	text := fmt.Sprintf("providers:\n  - {%s, token_env: %s, %s}\n", s.service.entry(), TokenEnv, keys)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// TokenEnv is the variable that ProvidersFile names.
const TokenEnv = "FAKE_CI_TOKEN"
