package cmdline

import (
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const completionsKey = "tutti_completions"

// fileArgument matches a usage line that names a path before its first flag.
var fileArgument = regexp.MustCompile(`^\S+[^-]* \[?(FILE|DIR|BACKUP)`)

// Complete offers values for a flag in the shell.
func Complete(cmd *cobra.Command, name string, values ...string) {
	flags := cmd.Flags()
	if flags.Lookup(name) == nil {
		flags = cmd.PersistentFlags()
	}
	Must(flags.SetAnnotation(name, completionsKey, values))
}

// answerShell registers the completions only when a shell asks for them.
// Cobra keeps them in a global map, which would pin the command tree of every run in a process.
func answerShell(cmd *cobra.Command, _ []string) {
	if cmd.Name() == cobra.ShellCompRequestCmd {
		registerCompletions(cmd.Root())
	}
}

// registerCompletions offers files and folders only where the help asks for one.
func registerCompletions(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil && !fileArgument.MatchString(cmd.Use) {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		directive := cobra.ShellCompDirectiveNoFileComp
		switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
		case "", "FILE":
			return
		case "DIR", "RELAY":
			directive = cobra.ShellCompDirectiveFilterDirs
		}
		Must(cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(flag.Annotations[completionsKey], directive)))
	})
	for _, child := range cmd.Commands() {
		registerCompletions(child)
	}
}
