package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

// addGroup adds commands under one title in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// withSubcommands makes parent a command that only holds others. Left alone,
// cobra would answer a mistyped subcommand with help and exit code 0.
func withSubcommands(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.Args, parent.RunE = subcommandOnly, needSubcommand
	parent.AddCommand(children...)
	return parent
}

// tightenBuiltIns makes cobra's own commands refuse bad usage as ours do.
func tightenBuiltIns(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.Example = "  source <(tutti completion bash)\n  tutti completion fish | source"
			withSubcommands(cmd)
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
	f := fail(classUsage, "%s has no command %s", cmd.CommandPath(), text.Quote(hideLongHex(args[0])))
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return f.withHint("did you mean %s %s?", cmd.CommandPath(), similar[0])
	}
	return f
}

func needSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	return fmt.Errorf("%s needs a command: %s", cmd.CommandPath(), strings.Join(names, ", "))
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

func commandLineFailure(cmd *cobra.Command, err error) *failure {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = fail(classUsage, "%s", hideLongHex(err.Error()))
	}
	if f.hint == "" {
		f.hint = fmt.Sprintf("see %s --help", cmd.CommandPath())
	}
	return f
}

var longHex = regexp.MustCompile(`[[:xdigit:]]{32,}`)

// hideLongHex keeps a secret key that was typed in the wrong place out of logs.
func hideLongHex(s string) string { return longHex.ReplaceAllString(s, "(hex)") }

// must is for building commands, where only a misspelt flag name can fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
