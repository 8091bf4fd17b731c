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

With musig2 every member must sign: if one loses their share, the key and all that
it guards are lost. With the frost schemes any --threshold members sign, and the
group can change. frost-bip340 follows a draft, BIP 445. dkls23 does the same
with ECDSA signatures, on either --curve, and is the one to choose for those.
cggmp24 can also name any cheater, and lindell17 is for exactly two members; both
first search for primes, which tutti primes does ahead of time.`,
		Example: `  tutti create treasury --scheme frost-ed25519 --threshold 2 --members 3 --as alice --via ./mailbox
  tutti create wallet --scheme dkls23 --curve p256 --threshold 2 --members 3 --as alice --via ./mailbox
  tutti create treasury --as alice --via ./mailbox --expect bob=IDENTITY,carol=IDENTITY --yes
  tutti create treasury --members 3 --as alice --via /media/usb --detach`,
		Args:              oneArgument("KEY name"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	f := addCreateFlags(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, args []string) error {
		f.spec.Name = args[0]
		return a.create(ctx, cmd, f)
	})
	return cmd
}

type createFlags struct {
	spec    member.KeySpec
	purpose string
	seat    *seatFlags
	group   *groupFlags
}

func addCreateFlags(cmd *cobra.Command) *createFlags {
	f := &createFlags{seat: addSeatFlags(cmd), group: addGroupFlags(cmd)}
	addSchemeFlags(cmd, &f.spec, 0)
	cmd.Flags().StringVar(&f.purpose, "purpose", string(member.PurposeMessage), "the one `KIND` of payload that the key may sign")
	completeFlag(cmd, "purpose", string(member.PurposeMessage), string(member.PurposeBitcoin), string(member.PurposeEthereum),
		string(member.PurposeSolana), string(member.PurposeSSH))
	f.group.addExpires(cmd, "invite")
	return f
}

func (f *createFlags) readPurpose() member.Purpose {
	return member.Purpose(strings.ToLower(text.Trim(f.purpose)))
}

func (a *app) create(ctx context.Context, cmd *cobra.Command, f *createFlags) (err error) {
	spec := f.spec
	spec.Purpose = f.readPurpose()
	if spec.As, spec.Expect, err = f.seat.parse(); err != nil {
		return err
	}
	if !cmd.Flags().Changed("members") && !isForPairs(spec.Scheme) {
		if len(spec.Expect) == 0 {
			return fail(classUsage, "--members is needed").withHint("say how many members the group has, counting yourself")
		}
		others := slices.DeleteFunc(slices.Clone(spec.Expect), func(p member.Peer) bool { return strings.EqualFold(p.Name, spec.As) })
		spec.Members = len(others) + 1
	}
	if err := checkSchemeFlags(cmd, &spec); err != nil {
		return err
	}
	if f.group.via == "" {
		return fail(classUsage, "--via is needed").withHint("name a folder that all members can reach, such as --via ./mailbox, or the address that tutti relay prints")
	}
	return a.found(ctx, f.group, func(m *member.Member) (*member.Key, error) { return m.Create(ctx, spec, a.options(f.group)) })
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
	addCurveFlag(cmd, &spec.Curve)
	completeFlag(cmd, "scheme", member.Schemes()...)
	completeFlag(cmd, "members")
	completeFlag(cmd, "threshold")
}

func checkSchemeFlags(cmd *cobra.Command, spec *member.KeySpec) error {
	spec.Scheme = strings.ToLower(text.Trim(spec.Scheme))
	if !cmd.Flags().Changed("members") && isForPairs(spec.Scheme) {
		spec.Members = 2
	}
	if cmd.Flags().Changed("threshold") && spec.Threshold == 0 {
		return errZeroThreshold()
	}
	return spec.Check()
}

func isForPairs(scheme string) bool { return strings.EqualFold(text.Trim(scheme), "lindell17") }

func errZeroThreshold() error {
	return fail(classUsage, "the threshold is the number of signers needed, so it cannot be 0")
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
	expect, err = parsePeers("--expect", f.expect)
	return as, expect, err
}

// splitList keeps an empty value as an empty name, which is refused rather than taken for none.
func splitList(values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return strings.Split(strings.Join(values, ","), ",")
}

func parsePeers(flag string, values []string) (peers []member.Peer, err error) {
	for _, entry := range splitList(values) {
		name, identity, pinned := strings.Cut(entry, "=")
		peer := member.Peer{Name: text.Trim(name)}
		if pinned {
			id, err := parseHex(flag+": the identity of "+text.Quote(name), identity)
			if err != nil {
				return nil, err
			}
			if len(id) != len(peer.Identity) || ceremony.ID(id) == (ceremony.ID{}) {
				return nil, fail(classUsage, "%s: the identity of %s is not one", flag, text.Quote(name)).
					withHint("they get its 64 hex digits from tutti identity")
			}
			peer.Identity = ceremony.ID(id)
		}
		peers = append(peers, peer)
	}
	return peers, nil
}

func loginName() string {
	current, err := user.Current()
	if err != nil {
		return ""
	}
	return current.Username[strings.LastIndex(current.Username, `\`)+1:] // without a Windows domain
}
