package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
)

// anyAsset is a name in uncounted that no rule must have: without it, such a call is denied.
const anyAsset = "any-asset"

// A gap is a way in which a rule can let value leave that no limit counts.
type gap struct {
	// name is what uncounted takes, and setting is where the gap opens.
	name, setting, cause string
	isIn                 func(Rule) bool
}

// gaps has no row for approvals, whose amounts count when they are signed, nor for the
// overrides sighash and unproved-fee: they leave the fee unknown, which is always denied.
var gaps = []gap{
	{"fees", "max_fee", `fees count only towards a limit on the asset "coin", which may have max = 0`, Rule.leavesFees},
	{"data-fee", "chains", "one of its chains may be a rollup, whose fee for data no signer can know", Rule.mayPayDataFee},
	{ethereum.AllowNoChainID, "overrides", "a transaction with no chain id counts once, and can be sent on every chain", Rule.allowsReplay},
	{string(payload.Call), "allow", "an unknown call can move any amount", Rule.signsUnknownCalls},
	{string(payload.TypedData), "allow", "a contract can move any amount on typed data", allowing(payload.TypedData)},
	{string(payload.Delegation), "allow", "the code that an account delegates to can move any amount", allowing(payload.Delegation)},
	{string(Digest), "allow", "a digest can stand for any transaction", allowing(Digest)},
	{string(payload.Message), "allow", "a contract or a chain can take a signed message as an order to pay", Rule.allowsOrders},
}

func allowing(action payload.Action) func(Rule) bool {
	return func(r Rule) bool { return r.allows(action) }
}

func (r Rule) leavesFees() bool {
	coin := r.asset(Coin, "")
	return r.MaxFee != nil && r.MaxFee.Sign() > 0 && (coin == nil || len(coin.Limits) == 0)
}

func (r Rule) signsTransactions() bool {
	return len(r.Assets) > 0 || len(r.Functions) > 0 || r.allows(payload.Call)
}

// signsUnknownCalls is false on Ethereum, where they wait for a person.
func (r Rule) signsUnknownCalls() bool { return r.allows(payload.Call) && !r.isForEthereumAlone() }

func (r Rule) isForEthereumAlone() bool {
	return len(r.Chains) > 0 && !slices.ContainsFunc(r.Chains, func(chain string) bool { return !strings.HasPrefix(chain, everyEthereumChain) })
}

func (r Rule) mayPayDataFee() bool {
	return r.signsTransactions() && slices.ContainsFunc(r.Chains, func(chain string) bool {
		return overlap([]string{chain}, []string{ethereumChains}) && !ethereum.ChargesOnlyGas(chain)
	})
}

func (r Rule) allowsReplay() bool {
	return r.signsTransactions() && r.reaches(everyEthereumChain) && slices.Contains(r.Overrides, ethereum.AllowNoChainID)
}

// allowsOrders passes over Solana's memos, which move nothing, and over
// a rule that has no limit and reaches no account by a message.
func (r Rule) allowsOrders() bool {
	return r.allows(payload.Message) && (r.reaches(everyEthereumChain) || r.hasLimit() && !slices.Equal(r.Chains, []string{solanaChain}))
}

func (r Rule) admits(name string) bool {
	return slices.ContainsFunc(r.Uncounted, func(admitted string) bool { return isSameLabel(admitted, name) })
}

func isSameLabel(a, b string) bool {
	return slices.EqualFunc(strings.Split(a, "@"), strings.Split(b, "@"), sameName)
}

// silentGaps lists those that the rule has, and does not name in uncounted.
func (r Rule) silentGaps() (silent []gap) {
	for i, asset := range r.Assets {
		if len(asset.Limits) == 0 && asset.Max.Sign() > 0 {
			silent = append(silent, gap{name: asset.Label(), setting: fmt.Sprint("asset.", i+1), cause: fmt.Sprintf("the asset %q has a max but no limits", asset.Label())})
		}
	}
	for _, g := range gaps {
		if g.isIn(r) {
			silent = append(silent, g)
		}
	}
	return slices.DeleteFunc(silent, func(g gap) bool { return r.admits(g.name) })
}

// checkCounted refuses a gap in a rule with a limit, and in one by which the
// caller of such a rule could move the same funds with no person asked.
func (p Policy) checkCounted(r Rule) (setting string, err error) {
	silent := r.silentGaps()
	if len(silent) == 0 {
		return "", nil
	}
	trouble := "its limits would not bound all that it lets through"
	if !r.hasLimit() {
		at := slices.IndexFunc(p, func(other Rule) bool { return other.hasLimit() && r.sharesFunds(other) })
		if at < 0 || r.Approve {
			return "", nil
		}
		trouble = fmt.Sprintf("it has no limit, and lets a caller go round those of the rule %q", p[at].Name)
	}
	var causes, names []string
	for _, name := range r.Uncounted {
		names = append(names, strconv.Quote(name))
	}
	for _, g := range silent {
		causes, names = append(causes, g.cause), append(names, strconv.Quote(g.name))
	}
	return silent[0].setting, fmt.Errorf("%s: %s. Change that, or accept it with this setting of the rule, above its assets: uncounted = [%s]",
		trouble, strings.Join(causes, "; "), strings.Join(names, ", "))
}

func (r Rule) checkUncountedNames() error {
	known := []string{anyAsset, string(payload.Handover)} // without the latter, a person is asked
	for _, g := range gaps {
		known = append(known, g.name)
	}
	for _, name := range r.Uncounted {
		if name == string(payload.Call) && r.isForEthereumAlone() {
			return errors.New(`on Ethereum an unknown call waits for a person, so take "call" out of uncounted; to sign one unattended, name it in a [[rule.function]]`)
		}
		token, owner, _ := strings.Cut(name, "@")
		if asset := r.asset(token, owner); asset != nil && len(asset.Limits) > 0 {
			return fmt.Errorf("uncounted names the asset %q, which has limits", name)
		} else if asset == nil && !slices.Contains(known, name) {
			return fmt.Errorf("uncounted takes the rule's assets and %q, not %.100q", known, name)
		}
	}
	return nil
}
