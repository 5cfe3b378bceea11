package app

import (
	"log/slog"
	"time"
)

// Settings are a server's settings. Serve supplies no defaults for them.
type Settings struct {
	AppID         int64
	PrivateKey    []byte // PEM
	WebhookSecret string // never empty
	GitHubAPIURL  string // used as given

	Database      string // a SQLite path, or a postgres:// URL
	ProvidersFile string // optional

	Listen            string // for webhooks and health checks
	DashboardListen   string // for the dashboard and metrics
	DashboardPassword string // required unless DashboardListen is on loopback

	Retention        time.Duration // how long executions are kept
	UmbrellaInterval time.Duration // least time between two edits of one umbrella issue
	WriteInterval    time.Duration // least time between two writes for one installation
	SweepInterval    time.Duration // how often to look for what webhooks missed

	// Now is the clock that decisions and schedules go by; nil is the real one.
	Now func() time.Time
	// Log is where the server logs; nil discards.
	Log *slog.Logger
	// Ready, if set, is called once both addresses accept connections.
	Ready func(webhookAddress, dashboardAddress string)
}
