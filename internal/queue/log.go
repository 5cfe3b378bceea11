package queue

import (
	"context"
	"log/slog"
	"time"

	"github.com/mulligan-ci/mulligan/internal/store"
)

// Logger returns a logger that adds the subject, and the delivery that woke
// it, to each line written with the context of a Work.
func Logger(log *slog.Logger) *slog.Logger { return slog.New(taskLog{log.Handler()}) }

type taskLog struct{ slog.Handler }

func (l taskLog) Handle(ctx context.Context, record slog.Record) error {
	if task, ok := store.TaskOf(ctx); ok {
		record = record.Clone()
		record.AddAttrs(slog.Group("subject", "kind", task.Kind, "repo", task.Repo, "key", task.Key))
		if task.Delivery != "" {
			record.AddAttrs(slog.String("delivery", task.Delivery))
		}
	}
	return l.Handler.Handle(ctx, record)
}

func (l taskLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return taskLog{l.Handler.WithAttrs(attrs)}
}
func (l taskLog) WithGroup(name string) slog.Handler { return taskLog{l.Handler.WithGroup(name)} }

// riverLog passes on River's warnings and errors as debug lines. All that they
// can mean to an operator is an outage, which the queue reports once.
type riverLog struct{ slog.Handler }

func (l riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && l.Handler.Enabled(ctx, slog.LevelDebug)
}

func (l riverLog) Handle(ctx context.Context, record slog.Record) error {
	record.Level = slog.LevelDebug
	return l.Handler.Handle(ctx, record)
}

func (l riverLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return riverLog{l.Handler.WithAttrs(attrs)}
}
func (l riverLog) WithGroup(name string) slog.Handler { return riverLog{l.Handler.WithGroup(name)} }

// outage logs a step that is tried often: its failure once a minute, and its
// recovery.
type outage struct {
	log    *slog.Logger
	of     string
	logged time.Time
}

func (o *outage) note(err error) {
	switch {
	case err != nil && time.Since(o.logged) > time.Minute:
		o.logged = time.Now()
		o.log.Error(o.of+" can't use the database, and keeps trying", "error", err)
	case err == nil && !o.logged.IsZero():
		o.logged = time.Time{}
		o.log.Info(o.of + " can use the database again")
	}
}
