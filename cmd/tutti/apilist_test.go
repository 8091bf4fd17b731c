package main

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tutti/tutti/internal/testkit/apilist"
)

func TestAPIListOfTheCommands(t *testing.T) {
	apilist.Check(t, "../../api/commands.txt", describeCommand(rootCommand()))
}

func describeCommand(command *cobra.Command) []string {
	if command.Hidden {
		return nil
	}
	path := command.CommandPath()
	lines := []string{path}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		lines = append(lines, fmt.Sprintf("%s --%s %s = %q", path, flag.Name, flag.Value.Type(), flag.DefValue))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, flag.Shorthand, flag.Name))
		}
	})
	for _, sub := range command.Commands() {
		lines = append(lines, describeCommand(sub)...)
	}
	return lines
}
