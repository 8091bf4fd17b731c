// Package outbox gives an account's transactions their nonces, has them signed, and broadcasts them.
//
// One rule keeps a payment from being made twice, whatever the upstream says: once its signed bytes
// may have left, it is never signed with another nonce. It is on the disk before they leave, and until
// a tool has been given its hash, a send of the same kind is a retry of it.
package outbox

import (
	"context"
	"fmt"
	"log/slog"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
	"github.com/tutti/tutti/service/internal/ethrpc/signer"
	"github.com/tutti/tutti/service/internal/ethrpc/upstream"
)

// An Outbox is one account's. It is safe for concurrent use.
type Outbox struct {
	account signer.Account
	signer  *signer.Signer
	node    *upstream.Client
	log     *slog.Logger
	journal *journal
	opened  time.Time
	// life ends with the service. What has been begun goes on without its tool.
	life context.Context

	// turn is held by whoever chooses a nonce, signs or broadcasts. It guards the fields below.
	turn chan struct{}
	// highest is the highest count that the upstream has given lately, and highestAt the last time that it did.
	highest   uint64
	highestAt time.Time
	// count and balance are the latest answers. The balance is less what has been asked for since.
	count   reading[uint64]
	balance reading[*big.Int]
}

// Open reads the account's folder under dir. [Outbox.Run] must follow.
func Open(life context.Context, dir string, account signer.Account, s *signer.Signer, node *upstream.Client, log *slog.Logger) (*Outbox, error) {
	j, err := openJournal(filepath.Join(dir, fmt.Sprintf("%d-%s", s.ChainID, strings.ToLower(account.Address))))
	if err != nil {
		return nil, err
	}
	return &Outbox{
		account: account, signer: s, node: node, log: log.With("account", account.Address), journal: j,
		opened: time.Now(), life: life, turn: make(chan struct{}, 1),
	}, nil
}

func (o *Outbox) takeTurn(ctx context.Context) error {
	select {
	case o.turn <- struct{}{}:
		if ctx.Err() == nil {
			return nil
		}
		o.endTurn()
	case <-ctx.Done():
	}
	return errNoTurn
}

var errNoTurn = jsonrpc.Errorf(jsonrpc.CodeServer, "the account's earlier transactions took too long; send this one again")

func (o *Outbox) endTurn() { <-o.turn }

// Forget gives up a signed payment and its hold on a nonce, on a person's word.
func (o *Outbox) Forget(ctx context.Context, hash [32]byte) (bool, error) {
	if err := o.takeTurn(ctx); err != nil {
		return false, err
	}
	defer o.endTurn()
	found := o.journal.where(func(p payment) bool { return slices.Contains(p.Hashes, hash) })
	return len(found) > 0, o.journal.remove(found...)
}
