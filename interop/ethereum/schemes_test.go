package ethereum_test

import (
	"math/big"
	"sync"
	"testing"

	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
)

func TestSenderOfTransfersByEachScheme(t *testing.T) {
	// With the second, EIP-155's v no longer fits in 64 bits.
	chainIDs := []*big.Int{big.NewInt(1), new(big.Int).SetUint64(1<<64 - 1)}
	for _, scheme := range schemes {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			s := clitest.New(t)
			members := found(s, scheme, 2)
			account := accountOf(must(members[1].Key(keyName)).PublicKey)
			for nonce := range sweep.Size(4, 64) {
				chainID, feeMarket := chainIDs[nonce%2], nonce%4 >= 2
				transfer := object{"chainId": chainID, "nonce": nonce, "to": payee, "value": 1 + nonce, "gas": 21000}
				if feeMarket {
					transfer["maxFeePerGas"], transfer["maxPriorityFeePerGas"] = 2e9, 1e9
				} else {
					transfer["gasPrice"] = 2e9
				}
				tx := parseSigned(t, signTogether(s, members, toJSON(transfer)))
				if _, r, sigS := tx.RawSignatureValues(); !crypto.ValidateSignatureValues(0, r, sigS, true) {
					t.Fatalf("transfer %d has a high s", nonce)
				}
				sender, err := types.Sender(types.LatestSignerForChainID(chainID), tx)
				if err != nil || sender != account || tx.ChainId().Cmp(chainID) != 0 || (tx.Type() == types.DynamicFeeTxType) != feeMarket {
					t.Fatalf("transfer %d: %s, %v", nonce, sender, err)
				}
			}
		})
	}
}

func signTogether(s *clitest.Stage, pair []*member.Member, data []byte) string {
	var approval sync.WaitGroup
	var approveErr error
	approval.Go(func() { _, approveErr = pair[1].Approve(s.Context(), keyName, "", member.Options{Yes: true}) })
	signature, err := pair[0].Sign(s.Context(), keyName, member.Payload{Kind: member.PurposeEthereum, Data: data}, member.Options{})
	s.Check(err)
	approval.Wait()
	s.Check(approveErr)
	return signature.Output.Text
}
