package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mulligan-ci/mulligan/db"
)

func backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy a live SQLite database to a new file",
		Args:  cobra.ExactArgs(1),
	}
	database := addDatabaseFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		// An interrupted backup removes its partial file.
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if err := db.Backup(ctx, database.location(), args[0]); err != nil {
			return err
		}
		_, err := fmt.Fprintf(command.OutOrStdout(), "Backed up %s to %s.\n", database.location(), args[0])
		return err
	}
	return command
}
