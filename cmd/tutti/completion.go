package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const completionsKey = "tutti_completions"

// completeFlag offers values for a flag in the shell, and never file names.
func completeFlag(cmd *cobra.Command, name string, values ...string) {
	flags := cmd.Flags()
	if flags.Lookup(name) == nil {
		flags = cmd.PersistentFlags()
	}
	must(flags.SetAnnotation(name, completionsKey, values))
}

// answerShell registers the completions only when a shell asks for them.
// Cobra keeps them in a global map, which would pin the command tree of every run in a process.
func answerShell(cmd *cobra.Command, _ []string) {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		registerCompletions(cmd.Root())
	}
}

func registerCompletions(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if values, ok := flag.Annotations[completionsKey]; ok {
			must(cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
		}
	})
	for _, child := range cmd.Commands() {
		registerCompletions(child)
	}
}
