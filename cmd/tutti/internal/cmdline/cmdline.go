// Package cmdline makes cobra commands behave alike, in their arguments, deadlines and completions.
package cmdline

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

// ParseHex decodes a public value from the command line; what names it.
func ParseHex(what, value string) ([]byte, error) {
	decoded, err := text.ParseHex(value)
	if errors.Is(err, text.ErrOddHex) {
		return nil, ui.Fail(ui.Usage, "%s has %w", what, err).WithHint("copy the whole value again")
	}
	if err != nil {
		return nil, ui.Fail(ui.Usage, "%s is not hex: %w", what, err).WithHint("hex has only the digits 0-9 and a-f")
	}
	return decoded, nil
}

// WithSubcommands makes parent a command that only groups others. Left alone,
// cobra would answer a mistyped subcommand with help and exit code 0.
func WithSubcommands(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.Args, parent.RunE = subcommandOnly, NeedSubcommand
	parent.AddCommand(children...)
	return parent
}

// Tighten makes a finished tree of commands, and cobra's own, refuse bad usage alike.
func Tighten(root *cobra.Command) {
	root.Args, root.PersistentPreRun = subcommandOnly, answerShell
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(blameCommandFirst)
	refuseArguments(root)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Example = "  source <(tutti completion bash)\n  tutti completion fish | source"
			WithSubcommands(cmd)
		case "help":
			cmd.Example = "  tutti help verify"
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, err := root.Find(args)
				if err != nil {
					return err
				}
				return subcommandOnly(topic, rest)
			}
		}
	}
}

func subcommandOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	f := ui.Fail(ui.Usage, "%s has no command %s", cmd.CommandPath(), text.Quote(ui.HideSecrets(args[0])))
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return f.WithHint("did you mean %s %s?", cmd.CommandPath(), similar[0])
	}
	return f
}

// NeedSubcommand is the error of a command that only groups others.
func NeedSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	return usageFailure(cmd, fmt.Errorf("%s needs a command: %s", cmd.CommandPath(), strings.Join(names, ", ")))
}

// refuseArguments lets a command have arguments only if it says which.
func refuseArguments(cmd *cobra.Command) {
	if cmd.Args == nil {
		cmd.Args = flagsOnly
	}
	for _, child := range cmd.Commands() {
		refuseArguments(child)
	}
}

// flagsOnly refuses arguments without quoting them, since one may be a secret.
func flagsOnly(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New(cmd.CommandPath() + " takes only flags; a value with spaces needs quotes")
	}
	return nil
}

// blameCommandFirst reports a mistyped command rather than its unknown flags.
func blameCommandFirst(cmd *cobra.Command, err error) error {
	if args := cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 {
		return subcommandOnly(cmd, args)
	}
	return err
}

func usageFailure(cmd *cobra.Command, err error) *ui.Failure {
	f, ok := errors.AsType[*ui.Failure](err)
	if !ok {
		f = ui.Fail(ui.Usage, "%s", ui.HideSecrets(err.Error()))
	}
	if f.Hint == "" {
		f.Hint = fmt.Sprintf("see %s --help", cmd.CommandPath())
	}
	return f
}

// Must is for building commands, where only a misspelt flag name can fail.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

var plainWord = regexp.MustCompile(`^[\pL\pN@%+=:,./_-]+$`)

// Spell quotes a command line of tutti for a shell.
func Spell(args ...string) string {
	words := []string{"tutti"}
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// OneArgument requires the argument that the usage line calls name.
func OneArgument(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s; it got %d arguments", cmd.CommandPath(), name, len(args))
		}
		return nil
	}
}
