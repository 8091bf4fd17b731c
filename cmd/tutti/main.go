// Tutti lets a group hold one key and make ordinary signatures with it.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tutti/tutti/cmd/tutti/internal/commands"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(commands.Run(ctx, &ui.UI{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, os.Args[1:]))
}
