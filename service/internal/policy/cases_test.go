package policy

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/btcsuite/btcd/address/v2/base58"
	"github.com/btcsuite/btcd/btcec/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
)

// The key is a throwaway.
const (
	testXPrv = "xprv9s21ZrQH143K42vWUg5F6ubxJdh1S9UH9vFpQZhbSf8Q9oVDALCqWEqeR9exyG1PypZxzDXUKpHhUEKwNdzcUP6Tt7mXb9zJmkQcfgrupSH"

	usdc         = "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"
	zeroTransfer = `{"chainId":1,"nonce":99,"gas":40000,"gasPrice":"250000000000","to":"0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48","data":"0xa9059cbb000000000000000000000000000000000000000000000000000000000000dead0000000000000000000000000000000000000000000000000000000000000000"}`
	withFee      = "AQACBf32I4eeveGlMO5Waz9y0ABZOcByA9yGWAgX7ClPO5ETAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBBt324e51j94YQl285GzN2rYa/E2DuQ0n/r35KNihi/yu661KeW/MLhXcTGBhtF7Zs3Pyat/HmMp9LYzFgYJxjgEEBAEDAgATGgEAypo7AAAAAAAAAAAAAAAAAA=="
	testSigner   = "J6MqNKtmx2uC51jCJa7RJYxgK16R1kHaWhfeytRNaHCW"
	testMint     = "4vJ9JU1bJJE96FWSJKvHsmmFADCg4gpZQff4P3bkLKi"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func factsOf(decode payload.Decoder, data string, key *payload.Key) Facts {
	f := Facts{Caller: "backend", Key: "hot"}
	f.SetPayload(new(sure(decode(payload.Request{Data: []byte(data)}, key)).Describe()))
	return f
}

func wantDenial(t *testing.T, p Policy, f Facts, reason string) {
	t.Helper()
	if _, denial := p.Judge(f); (denial == nil) != (reason == "") || denial != nil && !strings.Contains(denial.Reason, reason) {
		t.Errorf("got %+v, want the denial %q", denial, reason)
	}
}

func TestFeesOfATokenRuleAreBounded(t *testing.T) {
	t.Parallel()
	tokens := `chains = ["eip155:1"]; max_fee = "10_000_000_000_000_000"; asset = [{ name = "` + usdc + `", max = 100, limits = LIMIT }`
	if err := parse(tokens + "]").Check(); err == nil || !strings.HasSuffix(err.Error(), `uncounted = ["fees"]`) {
		t.Errorf("with a limit on the token alone: %v", err)
	}
	p := checked(t, tokens+`, { name = "coin", max = 0, limits = [{ amount = "30_000_000_000_000_000", per = "24h" }] }]`)
	meter, now, signed := Meter{}, time.Now(), 0
	for nonce := range 100 {
		match, _ := p.Judge(factsOf(ethereum.Decode, strings.Replace(zeroTransfer, `"nonce":99`, fmt.Sprint(`"nonce":`, nonce), 1), nil))
		if meter.Check(match, now) == nil {
			meter.Add(match, now, now)
			signed++
		}
	}
	if signed != 3 {
		t.Errorf("%d fees of 0.01 are signed under a limit of 0.03", signed)
	}
}

func TestSizeIsBoundedWhereItCosts(t *testing.T) {
	t.Parallel()
	const rule = `chains = ["eip155:*"]; max_fee = "10_000_000_000_000_000"; asset = [{ name = "coin", max = 100 }]`
	transfer := func(chain, keys int) Facts {
		list := strings.Join(slices.Repeat([]string{`"0x` + strings.Repeat("ab", 32) + `"`}, keys), ",")
		return factsOf(ethereum.Decode, fmt.Sprintf(`{"chainId":%d,"nonce":0,"gas":7250000,"gasPrice":1000000,"to":%q,"value":1,
			"accessList":[{"address":%[2]q,"storageKeys":[%s]}]}`, chain, usdc, list), nil)
	}
	wantDenial(t, checked(t, rule), transfer(10, 3800), "max_size of 1024")
	wantDenial(t, checked(t, rule), transfer(987654321, 40), "max_size of 1024")
	wantDenial(t, checked(t, rule), transfer(10, 2), "")
	wantDenial(t, checked(t, rule), transfer(1, 40), "")
	wantDenial(t, checked(t, "max_size = 2000; "+rule), transfer(10, 40), "")
}

func solanaFacts(edit func(message []byte) []byte) Facts {
	message := edit(sure(base64.StdEncoding.DecodeString(withFee)))
	return factsOf(solana.Decode, base64.StdEncoding.EncodeToString(message), &payload.Key{Algorithm: payload.Ed25519, PublicKey: base58.Decode(testSigner)})
}

func TestATokenProgramPassesNoLimit(t *testing.T) {
	t.Parallel()
	const rule = `chains = ["solana"]; allow = ["call"]; max_fee = 5000; uncounted = ["call", "fees"]; ` +
		`asset = [{ name = "` + testMint + `", max = 100, limits = LIMIT }]`
	const dataSize = 19
	withData := func(data ...byte) Facts {
		return solanaFacts(func(m []byte) []byte { return slices.Concat(m[:len(m)-dataSize-1], []byte{byte(len(data))}, data) })
	}
	p, million := checked(t, rule), []byte{0x40, 0x42, 0x0f, 0, 0, 0, 0, 0}
	stranger := solanaFacts(slices.Clone)
	wantDenial(t, p, stranger, "1000000000 of "+testMint+" is above its max")
	wantDenial(t, p, withData(slices.Concat([]byte{15}, million, []byte{0})...), "1000000 of "+testMint) // a burn
	for _, data := range [][]byte{{9, 0}, {6, 200, 0}, {45, 2}, {255}, {200}, slices.Concat([]byte{12}, million, []byte{0, 0})} {
		wantDenial(t, p, withData(data...), "past their bounds")
		wantDenial(t, checked(t, strings.Replace(rule, `"fees"`, `"fees", "any-asset"`, 1)), withData(data...), "")
	}
	wantDenial(t, p, withData(17), "") // SyncNative

	// Nor does a second rule that lists no asset let them through.
	const calls = `chains = ["solana"]; allow = ["call"]; max_fee = 5000; uncounted = ["call", "fees"]`
	wantDenial(t, checked(t, rule, calls), withData(255), "past their bounds")
	wantDenial(t, checked(t, rule, strings.Replace(calls, `"fees"`, `"fees", "any-asset"`, 1)), withData(255), "")

	// What an earlier release let through as a call is stored whole, and now counts.
	meter, now := Meter{}, time.Now()
	meter.Add(p.Legacy(stranger), now, now)
	small, _ := p.Judge(withData(12, 1, 0, 0, 0, 0, 0, 0, 0, 0))
	if denial := meter.Check(small, now); denial == nil || !strings.HasPrefix(denial.Reason, "1000000001 of") {
		t.Errorf("after a stored transfer with a fee: %+v", denial)
	}
}

func TestBitcoinThatCannotBeCountedIsDenied(t *testing.T) {
	t.Parallel()
	xprv := base58.Decode(testXPrv)
	_, public := btcec.PrivKeyFromBytes(xprv[46:78])
	key := &payload.Key{Algorithm: payload.BIP340, PublicKey: public.SerializeCompressed(), ChainCode: [32]byte(xprv[13:45])}
	const rule = `chains = ["bitcoin:mainnet"]; allow = ["call"]; uncounted = ["call"]; overrides = ["sighash", "unproved-fee"]; max_fee = 1000; `
	changeAt := func(index uint32) []byte {
		return sure(bitcoin.Create(bitcoin.Draft{
			Descriptor: sure(descriptor.Default(key, descriptor.Mainnet)), Network: descriptor.Mainnet, FeeRate: 1000, ChangeIndex: index,
			Coins:    []bitcoin.Coin{{TxID: strings.Repeat("11", 32), Amount: 100_000_000}},
			Payments: []bitcoin.Payment{{Address: "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4", Amount: 1000}},
		}))
	}
	strict := checked(t, rule+`asset = [{ name = "coin", max = 1000, limits = LIMIT }]`)
	wantDenial(t, strict, factsOf(bitcoin.Decode, string(changeAt(999)), key), "")
	wantDenial(t, strict, factsOf(bitcoin.Decode, string(changeAt(49_999)), key), "99999858 of coin")

	generous := checked(t, rule+`asset = [{ name = "coin", max = 1_000_000_000, limits = LIMIT }]`)
	for _, sighash := range []byte{0x02, 0x03, 0x81, 0x82, 0x83} {
		packet := sure(psbt.Parse(changeAt(0)))
		packet.Inputs[0].Set(psbt.InSighashType, nil, []byte{sighash, 0, 0, 0})
		wantDenial(t, generous, factsOf(bitcoin.Decode, string(packet.Bytes()), key), "the fee is not known")
	}
}

func TestTypedDataOfAHashNeedsCall(t *testing.T) {
	t.Parallel()
	hash := factsOf(ethereum.Decode, `{"types":{"Order":[{"name":"h","type":"bytes32"}]},"primaryType":"Order",
		"domain":{"chainId":1,"verifyingContract":"`+usdc+`"},"message":{"h":"0x`+strings.Repeat("ab", 32)+`"}}`, nil)
	wantDenial(t, checked(t, `chains = ["eip155:1"]; allow = ["typed-data"]`), hash, `does not allow "call"`)
	wantDenial(t, checked(t, `chains = ["eip155:1"]; allow = ["typed-data", "call"]`), hash, "")
}
