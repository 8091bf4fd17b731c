package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (a *app) rootCommand() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:   "tutti",
		Short: "A group holds one key and makes ordinary signatures",
		Long: `Tutti lets a group hold one key. Nobody holds all of it, and the result is an
ordinary signature. Tutti has not been audited.

Exit codes: 0 done; 1 a clear no; 2 bad usage or input; 3 a member misbehaved;
4 timed out, or detached and waiting; 5 a local fault or an interrupt.`,
		Example: `  tutti demo

  alice$ tutti create treasury --members 2 --as alice --via ./mailbox
  bob$   tutti join INVITE --as bob
  alice$ tutti sign treasury --message hello
  bob$   tutti approve treasury`,
		Args:             subcommandOnly,
		PersistentPreRun: answerShell,
		SilenceErrors:    true,
		SilenceUsage:     true,
	}
	root.RunE = a.action(func(context.Context, []string) error {
		switch {
		case version:
			a.out.result(currentVersion())
			return nil
		case a.out.json:
			return commandLineFailure(root, needSubcommand(root, nil))
		}
		return root.Help()
	})
	root.SetOut(a.out.stdout)
	root.SetErr(a.out.stderr)
	root.SetFlagErrorFunc(blameCommandFirst)
	root.Flags().BoolVar(&version, "version", false, "print the version")

	flags := root.PersistentFlags()
	flags.BoolVar(&a.out.json, "json", false, "print results as JSON lines")
	flags.BoolVar(&a.yes, "yes", false, "confirm without asking")
	flags.DurationVar(&a.timeout, "timeout", 0, "give up after this `DURATION`, such as 30s or 5m (a group waits 15m by default)")
	flags.StringVar(&a.home, "home", "", "the member's folder, `DIR` (or $TUTTI_HOME)")
	flags.StringVar(&a.passphraseFile, "passphrase-file", "", "read the passphrase from `FILE` (or $TUTTI_PASSPHRASE)")
	completeFlag(root, "timeout", "30s", "5m", "1h")
	must(root.MarkPersistentFlagDirname("home"))

	addGroup(root, "Sign as a group:", a.demoCommand(), a.createCommand(), a.joinCommand(), a.signCommand(), a.approveCommand())
	addGroup(root, "Wallets and releases:", append([]*cobra.Command{a.addressCommand(), a.inspectCommand()}, a.payloadCommands()...)...)
	addGroup(root, "Look after a home:", a.keysCommand(), a.statusCommand(), a.resumeCommand(), a.cancelCommand(), a.unbanCommand(), a.unlockCommand(), a.primesCommand(), a.identityCommand(), a.passphraseCommand())
	addGroup(root, "Keep a key alive:", a.refreshCommand(), a.reshareCommand(), a.backupCommand(), a.restoreCommand(), a.importCommand(), a.exportCommand(), a.forgetCommand())
	addGroup(root, "Run a service:", a.relayCommand(), a.serveCommand(), a.callerCommand(), a.freezeCommand(), a.unfreezeCommand(), a.auditCommand())
	addGroup(root, "Sign alone and verify:", a.verifyCommand(), a.schnorrCommand(), a.signAloneCommand(), a.musig2Command())
	addGroup(root, "Learn how it works:", a.labCommand())
	addGroup(root, "Check this build:", a.vectorsCommand(), a.benchCommand())
	root.AddCommand(a.keyHolderCommand())
	tightenBuiltIns(root)
	return root
}

type versionEvent struct {
	Version string `json:"version"`
}

func (versionEvent) kind() string    { return "version" }
func (e versionEvent) human() string { return "tutti " + e.Version }

func currentVersion() versionEvent {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return versionEvent{build.Main.Version}
	}
	return versionEvent{"(unknown)"}
}
