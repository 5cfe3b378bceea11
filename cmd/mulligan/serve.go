package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mulligan-ci/mulligan/app"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the App",
		Long: `Run the App until it is interrupted.

Each flag has a variable. The secrets have only variables:

  MULLIGAN_WEBHOOK_SECRET      required
  MULLIGAN_PRIVATE_KEY         the key's PEM text, in place of --private-key-file
  MULLIGAN_DASHBOARD_PASSWORD  required when the dashboard is not on loopback`,
		Args: cobra.NoArgs,
	}
	flags := addServerFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, problems := flags.load()
		if len(problems) > 0 {
			return errors.Join(problems...)
		}
		settings.Log = slog.New(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: flags.level}))
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
		return app.Serve(ctx, settings)
	}
	return command
}
