package ethereum_test

import (
	"bytes"
	"crypto/ecdsa"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/rlp"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
)

// A sample is one seeded case, with an account of its own.
type sample struct {
	*testing.T
	*rand.Rand
	seed   uint64
	secret *ecdsa.PrivateKey
}

func forSeeds(t *testing.T, count int, check func(sample)) {
	for seed := range uint64(sweep.Size(count/5, count)) {
		s := sample{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed}
		s.secret = must(crypto.ToECDSA(s.bytes(32)))
		check(s)
	}
}

func (s sample) account() common.Address { return crypto.PubkeyToAddress(s.secret.PublicKey) }

func (s sample) bytes(size int) []byte {
	raw := make([]byte, size)
	for i := range raw {
		raw[i] = byte(s.Uint32())
	}
	return raw
}

// blob favours the lengths at which RLP changes its form.
func (s sample) blob() []byte {
	if s.IntN(200) == 0 {
		return s.bytes(65535 + s.IntN(2))
	}
	return s.bytes([]int{0, 1, 1, 32, 55, 56, 255, 256, s.IntN(300)}[s.IntN(9)])
}

// number favours the ends of the range.
func (s sample) number(bits int) *big.Int {
	switch s.IntN(6) {
	case 0:
		return new(big.Int)
	case 1:
		return new(big.Int).Sub(new(big.Int).Lsh(common.Big1, uint(bits)), common.Big1)
	}
	return new(big.Int).Rsh(new(big.Int).SetBytes(s.bytes(32)), uint(256-1-s.IntN(bits)))
}

func (s sample) address() common.Address { return common.Address(s.bytes(20)) }

// quantity writes a number in one of three ways.
func (s sample) quantity(value *big.Int) any {
	return []any{json.Number(value.String()), value.String(), hexutil.EncodeBig(value)}[s.IntN(3)]
}

// sign checks Tutti's digest against the wanted one, and finishes with go-ethereum's signature.
func (s sample) sign(request payload.Request, digest []byte) (payload.Summary, payload.Output) {
	s.Helper()
	p, err := ethereum.Decode(request, &payload.Key{Algorithm: payload.ECDSA, PublicKey: crypto.CompressPubkey(&s.secret.PublicKey)})
	if err != nil {
		s.Fatalf("seed %d: %v\n%.2000q", s.seed, err, request.Data)
	}
	job := p.Jobs()[0]
	if ours, _ := job.Hash.Sum(job.Message); !bytes.Equal(ours[:], digest) {
		s.Fatalf("seed %d: the digest is %x, want %x\n%.2000q", s.seed, ours, digest, request.Data)
	}
	signature := must(crypto.Sign(digest, s.secret))
	output := must(p.Finish([]payload.Signature{{Bytes: signature[:64], RecoveryID: signature[64]}}))
	s.equal("from", output.Fields["from"], s.account().Hex())
	return p.Describe(), output
}

func (s sample) equal(what string, got, want any) {
	s.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Fatalf("seed %d: %s is %v, want %v", s.seed, what, got, want)
	}
}

// transaction returns one transaction for go-ethereum, and in JSON and RLP.
func (s sample) transaction() (*types.Transaction, types.Signer, [][]byte) {
	chainID, nonce, gas := s.number(248), s.number(64), s.number(64)
	value, price, data, to := s.number(256), s.number(256), s.blob(), new(s.address())
	if len(data) > 0 && s.IntN(4) == 0 {
		to = nil
	}
	list := types.AccessList{}
	for range s.IntN(4) {
		entry := types.AccessTuple{Address: s.address(), StorageKeys: []common.Hash{}}
		for range s.IntN(4) {
			entry.StorageKeys = append(entry.StorageKeys, common.BigToHash(s.number(256)))
		}
		list = append(list, entry)
	}
	written := object{
		"chainId": s.quantity(chainID), "nonce": s.quantity(nonce), "from": s.account().Hex(), "to": to, "value": s.quantity(value),
		[]string{"gas", "gasLimit"}[s.IntN(2)]: s.quantity(gas), []string{"data", "input"}[s.IntN(2)]: hexutil.Bytes(data),
	}
	var inner types.TxData
	var raw []byte
	signer := types.Signer(types.HomesteadSigner{})
	switch kind := s.IntN(3); {
	case kind == 0 || chainID.Sign() == 0:
		inner = &types.LegacyTx{Nonce: nonce.Uint64(), GasPrice: price, Gas: gas.Uint64(), To: to, Value: value, Data: data}
		fields := []any{nonce, price, gas, to, value, data}
		if chainID.Sign() != 0 {
			fields = append(fields, chainID, uint(0), uint(0))
		}
		written["gasPrice"], raw = s.quantity(price), must(rlp.EncodeToBytes(fields))
	case kind == 1:
		inner = &types.AccessListTx{ChainID: chainID, Nonce: nonce.Uint64(), GasPrice: price, Gas: gas.Uint64(), To: to, Value: value, Data: data, AccessList: list}
		written["gasPrice"], written["accessList"] = s.quantity(price), list
		raw = append([]byte{1}, must(rlp.EncodeToBytes([]any{chainID, nonce, price, gas, to, value, data, list}))...)
	default:
		tip := new(big.Int).Rsh(price, s.UintN(64))
		inner = &types.DynamicFeeTx{ChainID: chainID, Nonce: nonce.Uint64(), GasTipCap: tip, GasFeeCap: price, Gas: gas.Uint64(), To: to, Value: value, Data: data, AccessList: list}
		written["maxFeePerGas"], written["maxPriorityFeePerGas"], written["accessList"] = s.quantity(price), s.quantity(tip), list
		raw = append([]byte{2}, must(rlp.EncodeToBytes([]any{chainID, nonce, tip, price, gas, to, value, data, list}))...)
	}
	if chainID.Sign() != 0 {
		signer = types.LatestSignerForChainID(chainID)
	}
	return types.NewTx(inner), signer, [][]byte{toJSON(written), raw, []byte(hexutil.Encode(raw)), s.asGethWritesIt(types.NewTx(inner), chainID)}
}

// asGethWritesIt adds the chain id, which go-ethereum leaves out of an unsigned legacy transaction.
func (s sample) asGethWritesIt(tx *types.Transaction, chainID *big.Int) []byte {
	var written object
	s.equal("the error", json.Unmarshal(toJSON(tx), &written), nil)
	if tx.Type() == types.LegacyTxType {
		written["chainId"] = (*hexutil.Big)(chainID)
	}
	return toJSON(written)
}

func TestTransactionsAgree(t *testing.T) {
	forSeeds(t, 1500, func(s sample) {
		tx, signer, forms := s.transaction()
		signed := must(types.SignTx(tx, signer, s.secret))
		for _, data := range forms {
			summary, output := s.sign(payload.Request{Data: data}, signer.Hash(tx).Bytes())
			s.equal("the transaction", output.Text, hexutil.Encode(must(signed.MarshalBinary())))
			s.equal("the hash", output.Fields["hash"], signed.Hash().Hex())
			cost := new(big.Int).Set(summary.Fee)
			for _, effect := range summary.Effects {
				if effect.Action == payload.Transfer {
					cost.Add(cost, effect.Amount)
				}
			}
			s.equal("the cost", cost, tx.Cost())
			if tx.To() != nil {
				s.equal("the recipient", summary.Effects[0].To, tx.To().Hex())
			} else if created := crypto.CreateAddress(s.account(), tx.Nonce()); !strings.Contains(fmt.Sprint(summary.Lines), created.Hex()) {
				t.Fatalf("seed %d: %s is not among %v", s.seed, created, summary.Lines)
			}
		}
	})
}

func TestPersonalMessagesAgree(t *testing.T) {
	forSeeds(t, 300, func(s sample) {
		message := s.blob()
		for _, request := range []payload.Request{
			{Data: message, Params: map[string]string{ethereum.ParamForm: ethereum.FormPersonal}},
			{Data: toJSON(object{"message": object{"raw": hexutil.Bytes(message)}})},
		} {
			_, output := s.sign(request, accounts.TextHash(message))
			s.equal("the signer", recoverBare(accounts.TextHash(message), output.Text), s.account())
		}
	})
}

func TestTokenCallsAgree(t *testing.T) {
	party, amount := object{"type": "address"}, object{"type": "uint256"}
	erc20 := must(abi.JSON(bytes.NewReader(toJSON([]object{
		{"type": "function", "name": "transfer", "inputs": []object{party, amount}},
		{"type": "function", "name": "approve", "inputs": []object{party, amount}},
		{"type": "function", "name": "transferFrom", "inputs": []object{party, party, amount}},
	}))))
	forSeeds(t, 200, func(s sample) {
		token, from, to, amount := s.address(), s.address(), s.address(), s.number(256)
		for _, c := range []struct {
			action payload.Action
			owner  string
			data   hexutil.Bytes
		}{
			{payload.Transfer, "", must(erc20.Pack("transfer", to, amount))},
			{payload.Approval, "", must(erc20.Pack("approve", to, amount))},
			{payload.Transfer, from.Hex(), must(erc20.Pack("transferFrom", from, to, amount))},
		} {
			data := toJSON(object{"chainId": 1, "nonce": 0, "gas": 1, "gasPrice": 1, "to": token, "data": c.data})
			s.equal("the effect", must(ethereum.Decode(payload.Request{Data: data}, nil)).Describe().Effects,
				[]payload.Effect{{Action: c.action, To: to.Hex(), Asset: token.Hex(), Amount: amount, Owner: c.owner, Invocation: 1}})
		}
	})
}
