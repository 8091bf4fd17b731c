package ethereum_test

import (
	"crypto/ecdsa"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/tutti/tutti/payload"
)

// authorization is unsigned, and every third one revokes.
func (s sample) authorization(chainID *big.Int, nonce uint64) (a types.SetCodeAuthorization) {
	a.ChainID.SetFromBig(chainID)
	if a.Nonce = nonce; s.IntN(3) > 0 {
		a.Address = s.address()
	}
	return a
}

func (s sample) stranger() *ecdsa.PrivateKey { return must(crypto.ToECDSA(s.bytes(32))) }

// setCode goes through go-ethereum's JSON, which spares this module its type for numbers.
func setCode(fields object) *types.Transaction {
	tx := new(types.Transaction)
	fields["type"], fields["v"], fields["r"], fields["s"] = "0x4", "0x0", "0x0", "0x0"
	if err := tx.UnmarshalJSON(toJSON(fields)); err != nil {
		panic(err)
	}
	return tx
}

func (s sample) wantEffect(got payload.Effect, entry types.SetCodeAuthorization) {
	s.Helper()
	want := payload.Effect{Action: payload.Revocation}
	if entry.Address != (common.Address{}) {
		want = payload.Effect{Action: payload.Delegation, To: entry.Address.Hex()}
	}
	if authority := must(entry.Authority()); authority != s.account() {
		want.Owner = authority.Hex()
	}
	s.equal("the effect", got, want)
}

func TestAuthorizationsAgree(t *testing.T) {
	forSeeds(t, 500, func(s sample) {
		chainID, nonce := s.number(256), s.number(64)
		unsigned := s.authorization(chainID, nonce.Uint64())
		want := must(types.SignSetCode(s.secret, unsigned))
		raw := append([]byte{5}, must(rlp.EncodeToBytes([]any{chainID, unsigned.Address, nonce}))...)
		written := object{"chainId": s.quantity(chainID), "nonce": s.quantity(nonce), []string{"address", "contractAddress"}[s.IntN(2)]: unsigned.Address}
		for _, data := range [][]byte{toJSON(written), raw, []byte(hexutil.Encode(raw))} {
			summary, output := s.sign(payload.Request{Data: data}, unsigned.SigHash().Bytes())
			var got types.SetCodeAuthorization
			s.equal("the error", json.Unmarshal([]byte(output.Text), &got), nil)
			s.equal("the entry", got, want)
			s.equal("the signer", recoverBare(unsigned.SigHash().Bytes(), output.Fields["signature"]), s.account())
			s.wantEffect(summary.Effects[0], want)
		}
	})
}

func TestSetCodeTransactionsAgree(t *testing.T) {
	forSeeds(t, 500, func(s sample) {
		var list []types.SetCodeAuthorization
		for range 1 + s.IntN(3) {
			secret := []*ecdsa.PrivateKey{s.secret, s.stranger()}[s.IntN(2)]
			list = append(list, must(types.SignSetCode(secret, s.authorization(s.number(256), s.number(64).Uint64()))))
		}
		chainID, price := new(big.Int).Add(s.number(247), common.Big1), s.number(256)
		tx := setCode(object{
			"chainId": (*hexutil.Big)(chainID), "nonce": (*hexutil.Big)(s.number(64)), "gas": (*hexutil.Big)(s.number(64)),
			"maxFeePerGas": (*hexutil.Big)(price), "maxPriorityFeePerGas": (*hexutil.Big)(new(big.Int).Rsh(price, s.UintN(64))),
			"to": s.address(), "value": (*hexutil.Big)(s.number(256)), "input": hexutil.Bytes(s.blob()),
			"accessList": types.AccessList{{Address: s.address(), StorageKeys: []common.Hash{{1}}}}[:s.IntN(2)], "authorizationList": list,
		})
		raw := append([]byte{4}, must(rlp.EncodeToBytes([]any{
			chainID, tx.Nonce(), tx.GasTipCap(), price, tx.Gas(), tx.To(), tx.Value(), tx.Data(), tx.AccessList(), list,
		}))...)
		signer := types.LatestSignerForChainID(chainID)
		signed := must(types.SignTx(tx, signer, s.secret))
		for _, data := range [][]byte{toJSON(tx), raw} {
			summary, output := s.sign(payload.Request{Data: data}, signer.Hash(tx).Bytes())
			s.equal("the transaction", output.Text, hexutil.Encode(must(signed.MarshalBinary())))
			s.equal("the fee", new(big.Int).Add(summary.Fee, tx.Value()), tx.Cost())
			for i, effect := range summary.Effects[len(summary.Effects)-len(list):] {
				s.wantEffect(effect, list[i])
			}
		}
	})
}

// flawedEntry has one of the flaws that can be seen without the chain's state, or none.
func (s sample) flawedEntry(secret *ecdsa.PrivateKey, chainID *big.Int, nonce uint64) types.SetCodeAuthorization {
	flaw := s.IntN(10)
	switch flaw {
	case 0:
		chainID = big.NewInt(5)
	case 1:
		nonce = math.MaxUint64
	case 2:
		chainID = common.Big0
	}
	entry := must(types.SignSetCode(secret, s.authorization(chainID, nonce)))
	switch flaw {
	case 3:
		entry.S.SetFromBig(new(big.Int).Sub(crypto.S256().Params().N, entry.S.ToBig()))
		entry.V ^= 1
	case 4:
		entry.R.Clear()
	}
	return entry
}

func TestChainSetsTheCodeThatTheSummaryNames(t *testing.T) {
	skipped, applied := 0, 0
	forSeeds(t, 40, func(s sample) {
		c := newChain(t, s.account())
		wantCode := map[common.Address]string{s.account(): "0x"}
		var list []types.SetCodeAuthorization
		for range 1 + s.IntN(6) {
			secret, nonce := s.secret, s.Uint64N(4)
			if s.IntN(3) == 0 {
				secret, nonce = s.stranger(), 0
			}
			wantCode[crypto.PubkeyToAddress(secret.PublicKey)] = "0x"
			list = append(list, s.flawedEntry(secret, c.id(), nonce))
		}
		tx := setCode(object{
			"chainId": (*hexutil.Big)(c.id()), "nonce": "0x0", "gas": hexutil.Uint64(5e6), "maxFeePerGas": hexutil.Uint64(2e9), "maxPriorityFeePerGas": hexutil.Uint64(1e9),
			"to": s.account(), "value": "0x0", "input": "0x", "authorizationList": list,
		})
		summary, output := s.sign(payload.Request{Data: toJSON(tx)}, types.LatestSignerForChainID(c.id()).Hash(tx).Bytes())
		c.mine(output.Text)

		s.equal("the number of effects", len(summary.Effects), len(list))
		wantNonce := 1
		for i, effect := range summary.Effects {
			if strings.Contains(fmt.Sprint(summary.Warnings), fmt.Sprintf("SKIPS authorization %d of", i+1)) {
				skipped++
				continue
			}
			account := common.HexToAddress(effect.Owner)
			if applied++; effect.Owner == "" {
				account, wantNonce = s.account(), wantNonce+1
			}
			if wantCode[account] = "0x"; effect.Action == payload.Delegation {
				wantCode[account] = hexutil.Encode(types.AddressToDelegation(common.HexToAddress(effect.To)))
			}
		}
		for account, code := range wantCode {
			s.equal("the code of "+account.Hex(), hexutil.Encode(must(c.Client().CodeAt(t.Context(), account, nil))), code)
		}
		s.equal("the nonce", must(c.Client().NonceAt(t.Context(), s.account(), nil)), wantNonce)
		s.equal("the error", c.Close(), nil)
	})
	if skipped == 0 || applied == 0 {
		t.Fatalf("%d entries were skipped, and %d applied", skipped, applied)
	}
}
