package main

import (
	"cmp"
	"context"
	"os/user"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

func (a *app) createCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create KEY",
		Short: "Make a key with a new group",
		Long: `Print an invite, wait for the other members to join, and make a key together.

Whoever has the invite can take a seat, so send it privately. All members then
see one roster and fingerprint, and confirm it before the key exists.

With musig2 every member must sign: if one loses their home or passphrase, the
key and all that it guards are lost.`,
		Example: `  tutti create treasury --members 3 --as alice --via ./mailbox
  tutti create treasury --as alice --via ./mailbox --expect bob=IDENTITY,carol=IDENTITY --yes
  tutti create treasury --members 3 --as alice --via /media/usb --detach`,
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var spec member.KeySpec
	addSchemeFlags(cmd, &spec, 0)
	purpose := cmd.Flags().String("purpose", string(member.PurposeMessage), "the one `KIND` of payload that the key may sign")
	completeFlag(cmd, "purpose", string(member.PurposeMessage), string(member.PurposeBitcoin))
	seat, flags := addSeatFlags(cmd), addGroupFlags(cmd)
	flags.addExpires(cmd, "invite")
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) (err error) {
		spec.Name, spec.Purpose = args[0], member.Purpose(strings.ToLower(text.Trim(*purpose)))
		if spec.As, spec.Expect, err = seat.parse(); err != nil {
			return err
		}
		if !cmd.Flags().Changed("members") {
			if len(spec.Expect) == 0 {
				return fail(classUsage, "--members is needed").withHint("say how many members the group has, counting yourself")
			}
			others := slices.DeleteFunc(slices.Clone(spec.Expect), func(p member.Peer) bool { return strings.EqualFold(p.Name, spec.As) })
			spec.Members = len(others) + 1
		}
		if err := checkSchemeFlags(cmd, &spec); err != nil {
			return err
		}
		if flags.via == "" {
			return fail(classUsage, "--via is needed").withHint("name a folder that all members can reach, such as --via ./mailbox")
		}
		return a.found(ctx, flags, func(m *member.Member) (*member.Key, error) { return m.Create(ctx, spec, a.options(flags)) })
	})
	return cmd
}

// found is the end of create and of join.
func (a *app) found(ctx context.Context, flags *groupFlags, do func(*member.Member) (*member.Key, error)) error {
	if err := a.mustConfirm("the roster"); err != nil && !flags.detach {
		return err
	}
	m, err := a.openOrCreateHome(ctx)
	if err != nil {
		return err
	}
	key, err := do(m)
	if err == nil {
		a.showResult(&member.Result{Key: key})
	}
	return err
}

func addSchemeFlags(cmd *cobra.Command, spec *member.KeySpec, defaultMembers int) {
	cmd.Flags().StringVar(&spec.Scheme, "scheme", member.Schemes()[0], "the signing `SCHEME`: "+strings.Join(member.Schemes(), ", "))
	cmd.Flags().IntVar(&spec.Members, "members", defaultMembers, "how many members the group has, `N`, counting its creator")
	cmd.Flags().IntVar(&spec.Threshold, "threshold", 0, "how many members must sign, `T` (default: all)")
	completeFlag(cmd, "scheme", member.Schemes()...)
	completeFlag(cmd, "members")
	completeFlag(cmd, "threshold")
}

func checkSchemeFlags(cmd *cobra.Command, spec *member.KeySpec) error {
	spec.Scheme = strings.ToLower(text.Trim(spec.Scheme))
	if cmd.Flags().Changed("threshold") && spec.Threshold == 0 {
		return fail(classUsage, "the threshold is the number of signers needed, so it cannot be 0")
	}
	return spec.Check()
}

// seatFlags say who this member is in a new group, and who the others must be.
type seatFlags struct {
	as     string
	expect []string
}

func addSeatFlags(cmd *cobra.Command) *seatFlags {
	f := new(seatFlags)
	cmd.Flags().StringVar(&f.as, "as", "", "your `NAME` in the group (default: your login name)")
	cmd.Flags().StringArrayVar(&f.expect, "expect", nil,
		"all other members, as `NAME=IDENTITY,...`; no one else is accepted. tutti identity prints an identity; a NAME alone proves nothing")
	completeFlag(cmd, "as")
	completeFlag(cmd, "expect")
	return f
}

func (f *seatFlags) parse() (as string, expect []member.Peer, err error) {
	if as = cmp.Or(text.Trim(f.as), loginName()); as == "" {
		return "", nil, fail(classUsage, "--as is needed").withHint("give the name by which the others know you")
	}
	if len(f.expect) == 0 {
		return as, nil, nil
	}
	// An empty value gives an empty name, which is refused rather than taken for no pinning.
	for entry := range strings.SplitSeq(strings.Join(f.expect, ","), ",") {
		name, identity, pinned := strings.Cut(entry, "=")
		peer := member.Peer{Name: text.Trim(name)}
		if pinned {
			id, err := parseHex("--expect: the identity of "+text.Quote(name), identity)
			if err != nil {
				return "", nil, err
			}
			if len(id) != len(peer.Identity) || ceremony.ID(id) == (ceremony.ID{}) {
				return "", nil, fail(classUsage, "--expect: the identity of %s is not one", text.Quote(name)).
					withHint("they get its 64 hex digits from tutti identity")
			}
			peer.Identity = ceremony.ID(id)
		}
		expect = append(expect, peer)
	}
	return as, expect, nil
}

func loginName() string {
	current, err := user.Current()
	if err != nil {
		return ""
	}
	return current.Username[strings.LastIndex(current.Username, `\`)+1:] // without a Windows domain
}
