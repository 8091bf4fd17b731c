package history

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// update changes the record of a wallet's branch. It is named by the branch's first script, which every spelling of the wallet shares.
func (h History) update(d *descriptor.Descriptor, number int, change func(*branch) error) error {
	first, err := d.Derive(number, 0)
	if err != nil {
		return fault.BadInput.Wrap(err)
	}
	name := hex.EncodeToString(first.Script)
	return h.exclusively(func() error {
		b := new(branch)
		err := h.Vault.Get(vault.Addresses, name, b)
		if errors.Is(err, vault.ErrDamaged) || !b.isSound() {
			b = &branch{damaged: true}
		} else if err != nil && !errors.Is(err, vault.ErrNotFound) {
			return err
		}
		if err := change(b); err != nil {
			return err
		}
		return h.Vault.Put(vault.Addresses, name, b)
	})
}

// NoteUses remembers that addresses of a wallet are taken.
func (h History) NoteUses(d *descriptor.Descriptor, uses []btc.Use) (err error) {
	for number := range min(2, d.Branches()) {
		own := slices.DeleteFunc(slices.Clone(uses), func(u btc.Use) bool { return u.Branch != number })
		if len(own) == 0 {
			continue
		}
		err = errors.Join(err, h.update(d, number, func(b *branch) error {
			for _, u := range own {
				b.note(u.Index, u.Spent)
			}
			return nil
		}))
	}
	return err
}

// NoteAddress remembers that an address was printed or chosen by hand.
func (h History) NoteAddress(d *descriptor.Descriptor, number int, index uint32) error {
	if number != 1 || d.Branches() < 2 {
		return h.NoteUses(d, []btc.Use{{Branch: number, Index: index}})
	}
	return h.update(d, number, func(b *branch) error {
		b.reserve(index)
		return nil
	})
}

// NextReceive hands out an address of branch 0, at from or above.
func (h History) NextReceive(d *descriptor.Descriptor, from uint32) (c Choice, err error) {
	if !d.Ranged() {
		return c, fault.BadInput.Errorf("the descriptor has no /*, and so only one address")
	}
	searched, err := bitcoin.Searched(d)
	if err != nil {
		return c, fault.BadInput.Wrap(err)
	}
	err = h.update(d, 0, func(b *branch) (err error) {
		c, err = b.nextReceive(from, searched)
		return err
	})
	return c, err
}

// NextChange hands out a change address for a payment from these coins, which are at least one.
func (h History) NextChange(d *descriptor.Descriptor, lane Lane, coins []bitcoin.Coin) (c Choice, err error) {
	searched, err := bitcoin.Searched(d)
	if err != nil || !d.Ranged() {
		return c, fault.BadInput.Wrap(err)
	}
	number := min(1, d.Branches()-1)
	err = h.update(d, number, func(b *branch) error {
		var marks []mark
		for _, coin := range coins {
			if marks = append(marks, markOf(3, fmt.Appendf(nil, "%s:%d", coin.TxID, coin.Output))); coin.Branch == number {
				b.note(coin.Index, true)
			}
		}
		c = b.nextChange(lane, marks, searched)
		return nil
	})
	return c, err
}
