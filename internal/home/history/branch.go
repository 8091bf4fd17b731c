package history

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// gapLimit is how many unused addresses in a row make other wallets stop searching.
const gapLimit = 20

// shortGapLimit is Electrum's, for change.
const shortGapLimit = 10

// A branch is what the home knows of the addresses of one branch of a wallet.
type branch struct {
	// Used has a bit for each address that was handed out to receive, or is in a signed transaction.
	Used [descriptor.SearchRange / 8]byte `cbor:"1,keyasint"`
	// Paid is one above the highest index that a coin was spent from.
	Paid uint32 `cbor:"2,keyasint"`
	// Drafts have the change of the PSBTs that were made here and not signed, and printed change addresses, oldest first.
	Drafts []draft `cbor:"3,keyasint"`

	damaged bool
}

type draft struct {
	_     struct{} `cbor:",toarray"`
	Index uint32
	// Coin is one that the PSBT spends.
	Coin mark
}

// A Choice is an address's index. Package member documents the fields.
type Choice struct {
	Index   uint32
	Warning string
}

// A Lane is a member's own part of the change addresses: every Count-th, from Place on. So
// members never choose the same one, even if neither has seen the other's payments.
type Lane struct{ Place, Count int }

// has lets the members of a large group share lanes, since each needs an address within the gap limit.
func (l Lane) has(index uint32) bool {
	count := min(max(l.Count, 1), gapLimit)
	return int(index)%count == l.Place%count
}

func (b *branch) isSound() bool {
	return b.Paid <= descriptor.SearchRange && !slices.ContainsFunc(b.Drafts, func(d draft) bool { return d.Index >= descriptor.SearchRange })
}

func (b *branch) isUsed(index uint32) bool { return b.Used[index/8]>>(index%8)&1 == 1 }

func (b *branch) isFree(index uint32) bool {
	return !b.isUsed(index) && !slices.ContainsFunc(b.Drafts, func(d draft) bool { return d.Index == index })
}

func (b *branch) note(index uint32, spent bool) {
	if index >= descriptor.SearchRange {
		return
	}
	b.Used[index/8] |= 1 << (index % 8)
	b.dropDraft(index)
	if spent {
		b.Paid = max(b.Paid, index+1)
	}
}

// reserve takes a change address without counting it as paid, which would lead later change past the gap limit.
func (b *branch) reserve(index uint32) {
	if index < descriptor.SearchRange && b.isFree(index) {
		b.Drafts = append(b.Drafts, draft{Index: index})
	}
}

func (b *branch) dropDraft(index uint32) {
	b.Drafts = slices.DeleteFunc(b.Drafts, func(d draft) bool { return d.Index == index })
}

// firstFree searches from one index up to below another.
func (b *branch) firstFree(from, to uint32, lane Lane) (index uint32, found bool) {
	for index = from; index < to; index++ {
		if lane.has(index) && b.isFree(index) {
			return index, true
		}
	}
	return 0, false
}

func (b *branch) choice(index uint32, warning string) Choice {
	if b.damaged {
		warning = "this home's record of used addresses was damaged and starts anew, so the address may have been used"
	}
	return Choice{index, warning}
}

func (b *branch) nextReceive(from, searched uint32) (Choice, error) {
	var warning string
	index, found := b.firstFree(max(from, b.Paid), searched, Lane{})
	if !found {
		index, found = b.firstFree(from, searched, Lane{})
		warning = "the wallet's last address is taken, so this is an earlier one, which another member may have handed out"
	}
	if !found {
		return Choice{}, fault.Refused.Errorf("no unused address is left from %d on, and the wallet is searched only below %d", from, searched)
	}
	if index >= b.Paid+gapLimit {
		warning = fmt.Sprintf("this home has seen no coin at the %d addresses before this one, and other wallets stop searching after %d unused ones", index-b.Paid, gapLimit)
	}
	for skipped := range from {
		b.note(skipped, false)
	}
	b.note(index, false)
	return b.choice(index, warning), nil
}

// frontier is one above the last used address that a wallet finds, going on from the coins that it has found.
func (b *branch) frontier(searched uint32) uint32 {
	frontier := min(b.Paid, searched)
	for index := frontier; index < min(frontier+gapLimit, searched); index++ {
		if b.isUsed(index) {
			frontier = index + 1
		}
	}
	return frontier
}

// nextChange stays within the gap limit whatever else it gives up, since change that is not found is worse than change that is linked.
func (b *branch) nextChange(lane Lane, coins []mark, searched uint32) Choice {
	frontier := b.frontier(searched)
	end := min(frontier+gapLimit, searched)
	take := func(index uint32, warning string) Choice {
		b.dropDraft(index)
		b.Drafts = append(b.Drafts, draft{Index: index, Coin: coins[0]})
		return b.choice(index, warning)
	}
	// Of two PSBTs that share a coin, only one can be mined. So trying again need not push change out of any wallet's sight.
	rival := slices.IndexFunc(b.Drafts, func(d draft) bool { return slices.Contains(coins, d.Coin) })
	for _, from := range []uint32{frontier, 0} {
		if index, found := b.firstFree(from, end, lane); found && (rival < 0 || index < frontier+shortGapLimit) {
			return take(index, "")
		}
	}
	if rival >= 0 {
		return b.choice(b.Drafts[rival].Index, "")
	}
	for _, from := range []uint32{frontier, 0} {
		if index, found := b.firstFree(from, end, Lane{}); found {
			return take(index, "this member's own change addresses are all taken where wallets look, so this is one that another member may also choose")
		}
	}
	if len(b.Drafts) > 0 {
		return take(b.Drafts[0].Index, "every change address where wallets look is taken, so this is that of the oldest PSBT that this home has made and not signed")
	}
	clear(b.Used[:])
	b.Paid = 0
	index, _ := b.firstFree(0, searched, lane)
	return take(index, fmt.Sprintf("all %d change addresses are used, so change starts again at the first; a new wallet avoids that", searched))
}
