package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/relay"
)

// groupFlags are the flags of the commands that talk to other members.
type groupFlags struct {
	via                   string
	detach, surviveReboot bool
	expires               time.Duration
	allow                 []string
}

func addViaFlag(cmd *cobra.Command) *groupFlags {
	f := new(groupFlags)
	cmd.Flags().StringVar(&f.via, "via", "", "the `RELAY`: a folder that the members share, or nats://HOST:PORT or tls://HOST:PORT (see tutti relay)")
	must(cmd.MarkFlagDirname("via"))
	return f
}

// addGroupFlags is for the commands that begin a task.
func addGroupFlags(cmd *cobra.Command) *groupFlags {
	f := addViaFlag(cmd)
	f.addDetach(cmd)
	cmd.Flags().BoolVar(&f.surviveReboot, "survive-reboot", false,
		"with --detach, keep the one-time key in the home. Risk: after a rollback of the home (a restored backup or snapshot), a nonce can sign twice, which reveals your key")
	return f
}

func (f *groupFlags) addDetach(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.detach, "detach", false, "save and exit with code 4 instead of waiting; tutti resume continues")
}

func (f *groupFlags) addExpires(cmd *cobra.Command, what string) {
	cmd.Flags().DurationVar(&f.expires, "expires", 0, "how long the "+what+" stays open, a `DURATION` (default: as --timeout, or 24h with --detach)")
	completeFlag(cmd, "expires", "1h", "24h", "168h")
}

func (f *groupFlags) addAllow(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.allow, "allow", nil, "sign despite the warnings with these `NAMES`; each signer decides for itself")
	completeFlag(cmd, "allow")
}

func (a *app) options(f *groupFlags) member.Options {
	options := member.Options{
		Via: f.via, Detach: f.detach, SurviveReboot: f.surviveReboot, Lifetime: f.expires, Yes: a.yes, Allow: f.allow,
		KeyHolder: keyHolder(),
		Trace: member.Trace{
			Invite:     a.showInvite,
			Group:      a.showGroup,
			Connecting: a.showInvitedRelay,
			Setback:    func(cause error) { a.out.progress("That attempt failed, and its nonces are spent: %v.", cause) },
			PassedOver: a.showPassedOver,
			Progress:   newWorkMeter(a.out).show,
			Waiting: func(w member.Wait) {
				a.waited.Store(true)
				a.out.progress("Waiting for %s...", w.For)
			},
		},
	}
	if a.canAsk() {
		options.ConfirmGroup = func(ctx context.Context, g member.Group) (bool, error) {
			return a.askYesNo(ctx, fmt.Sprintf("Does every member of %s see these same words?", g.Name))
		}
		options.ConfirmRequest = func(ctx context.Context, r member.Request) (bool, error) {
			if r.Proposal != nil {
				return a.askYesNo(ctx, "Take part?")
			}
			return a.askYesNo(ctx, "Sign this?")
		}
	}
	return options
}

// memberAction is action for the commands that use a home. Their prompts and
// waits have a deadline even without --timeout.
func (a *app) memberAction(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return a.action(func(ctx context.Context, args []string) error {
		if a.timeout == 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, member.DefaultTimeout)
			defer cancel()
		}
		return a.memberFailure(do(ctx, args))
	})
}

// memberFailure gives an error of package member its class and the next command.
func (a *app) memberFailure(err error) error {
	e, ok := errors.AsType[*member.Error](err)
	if !ok {
		return err
	}
	f := fail(map[member.Class]class{
		member.Refused: classRefused, member.BadInput: classUsage, member.Misbehaved: classMisbehaved,
		member.TimedOut: classTimeout, member.Detached: classDetached, member.Local: classLocal,
	}[e.Class], "%w", err)
	if own, ok := errors.AsType[*failure](err); ok {
		f.class, f.hint = own.class, own.hint // a prompt or a caller knew better
	}
	if errors.Is(e, context.Canceled) {
		f.class = classLocal
	}
	f.culprits, f.missing, f.mayBeSigned = e.Culprits, e.Missing, e.MayBeSigned
	if f.hint == "" {
		f.hint = a.nextStep(e)
	}
	return f
}

func (a *app) showPassedOver(reason error) {
	a.out.progress("Passed over a request: %v.", reason)
	if hint := a.nextStep(&member.Error{Err: reason}); hint != "" {
		a.out.progress("  next: %s", hint)
	}
}

func (a *app) nextStep(e *member.Error) string {
	stale, isStale := errors.AsType[*member.OutdatedError](e)
	override, needsOverride := errors.AsType[*member.OverrideError](e)
	consent, needsConsent := errors.AsType[*member.ConsentError](e)
	switch {
	case needsConsent:
		return "to see it and decide, run " + a.command("approve", consent.Key, "--request", consent.Request)
	case needsOverride:
		return "if that is really meant, run the same command with --allow " + override.Override
	case isStale && stale.Removed:
		return "to come back, have a member run " + commandLine([]string{"reshare", stale.Key, "--add", stale.Member}) + ", and join with its invite"
	case isStale:
		return "restore a newer backup, or have a member run " + commandLine([]string{"reshare", stale.Key, "--remove", stale.Member, "--add", stale.Member}) + ", and join with its invite"
	case errors.Is(e, member.ErrBanned):
		return a.command("status") + " lists the bans; once you know the cause, and it is mended, " + a.command("unban", "KEY", "MEMBER") + " lifts one"
	case errors.Is(e, member.ErrLocked):
		return "find out why; then " + a.command("refresh", "KEY") + " makes what may have leaked useless, and " + a.command("unlock", "KEY") + " lifts the lock"
	case errors.Is(e, member.ErrCannotDetach):
		return "run the same command without --detach, while the other signers are there; --timeout waits longer"
	case errors.Is(e, member.ErrPassphrase):
		return "nothing was changed; check the passphrase, and that --home is the right home"
	case errors.Is(e, member.ErrShortPassphrase):
		return "nothing was changed; four or more random words make a good one"
	case errors.Is(e, member.ErrDamaged):
		return "nothing was changed; put back that file from a copy of the home, or delete it if it is not in keys and not the file named vault"
	case errors.Is(e, member.ErrNoKey):
		return a.command("keys") + " lists the keys"
	case errors.Is(e, member.ErrNoTask):
		return a.command("status") + " lists what is pending"
	case errors.Is(e, member.ErrNameTaken):
		return "choose another name; tutti join takes it as --name"
	case errors.Is(e, member.ErrMustAsk) && e.Task != "":
		return "run " + a.command("resume", e.Task) + " in a terminal, or with --yes"
	case errors.Is(e, relay.ErrAddress):
		return "give the shared folder's path on this machine, or the relay's nats:// or tls:// address, with --via"
	case e.Class == member.Detached && e.Task != "":
		return "once the others have had their turn, run " + a.command("resume", "--detach")
	case e.Task != "":
		return "the work is saved: " + a.command("resume", e.Task) + " continues it"
	case e.MayBeSigned:
		return "treat the message as signed; to get the signature, sign the same message again"
	case e.Class == member.Detached:
		return "run this command again once a request has arrived"
	case e.Class == member.TimedOut && !errors.Is(e, context.Canceled):
		return "start again when everyone is there; --timeout waits longer, and where the scheme allows --detach nobody has to wait"
	case e.Class == member.Misbehaved:
		return "this run is over and its nonces are spent; find out what went wrong there before you try again"
	}
	return ""
}

var plainWord = regexp.MustCompile(`^[\pL\pN@%+=:,./_-]+$`)

// command spells a command line for this same home, ready to paste.
func (a *app) command(args ...string) string {
	if a.home != "" {
		args = append(args, "--home", a.home)
	}
	return commandLine(args)
}

func commandLine(args []string) string {
	words := []string{"tutti"}
	for _, arg := range args {
		if !plainWord.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// oneArgument requires the argument that the usage line calls name.
func oneArgument(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s; it got %d arguments", cmd.CommandPath(), name, len(args))
		}
		return nil
	}
}
