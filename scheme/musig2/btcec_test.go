package musig2

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	peer "github.com/btcsuite/btcd/btcec/v2/schnorr/musig2"
)

func verifyWithBtcec(t *testing.T, r *run, signature [64]byte) {
	t.Helper()
	key := r.key.XOnly()
	if !must(schnorr.ParseSignature(signature[:])).Verify(r.message, must(schnorr.ParsePubKey(key[:]))) {
		t.Errorf("btcec rejects %x", signature)
	}
}

// peerTweaks is one way of tweaking, in the three forms that btcec needs.
type peerTweaks struct {
	aggregate peer.KeyAggOption
	sign      peer.SignOption
	combine   peer.CombineOption
}

// tweakings apply tweaks to the run's key and describe them to btcec.
var tweakings = map[string]func(r *run, keys []*btcec.PublicKey) peerTweaks{
	"up to four tweaks": func(r *run, keys []*btcec.PublicKey) peerTweaks {
		var tweaks []peer.KeyTweakDesc
		for range r.rand.Uint64() % 5 {
			tweak := peer.KeyTweakDesc{Tweak: r.random32(), IsXOnly: r.rand.Uint64()%2 == 0}
			apply := r.key.TweakPlain
			if tweak.IsXOnly {
				apply = r.key.TweakXOnly
			}
			r.key, tweaks = must(apply(tweak.Tweak)), append(tweaks, tweak)
		}
		return peerTweaks{peer.WithKeyTweaks(tweaks...), peer.WithTweaks(tweaks...),
			peer.WithTweakedCombine([32]byte(r.message), keys, tweaks, false)}
	},
	"Taproot with scripts": func(r *run, keys []*btcec.PublicKey) peerTweaks {
		root := r.random32()
		r.key = must(r.key.TweakTaproot(root[:]))
		return peerTweaks{peer.WithTaprootKeyTweak(root[:]), peer.WithTaprootSignTweak(root[:]),
			peer.WithTaprootTweakedCombine([32]byte(r.message), keys, root[:], false)}
	},
	"Taproot without scripts": func(r *run, keys []*btcec.PublicKey) peerTweaks {
		r.key = must(r.key.TweakTaproot(nil))
		return peerTweaks{peer.WithBIP86KeyTweak(), peer.WithBip86SignTweak(),
			peer.WithBip86TweakedCombine([32]byte(r.message), keys, false)}
	},
}

func TestSessionsMixedWithBtcec(t *testing.T) {
	for name, tweaking := range tweakings {
		for seed := range uint64(10) {
			t.Run(fmt.Sprintf("%s/%d", name, seed), func(t *testing.T) {
				r := newRun(seed, 2+int(seed%4))
				var keys []*btcec.PublicKey
				for _, key := range r.keys {
					keys = append(keys, must(btcec.ParsePubKey(key[:])))
				}
				signMixed(t, r, keys, tweaking(r, keys))
			})
		}
	}
}

// signMixed lets btcec play the signers with odd indices. Each side checks the
// other's partials, and both aggregate.
func signMixed(t *testing.T, r *run, keys []*btcec.PublicKey, tweaks peerTweaks) {
	theirKey, _, _, err := peer.AggregateKeys(keys, false, tweaks.aggregate)
	if PublicKey(must(theirKey, err).FinalKey.SerializeCompressed()) != r.key.Plain() {
		t.Fatal("the aggregate keys differ")
	}
	theirNonces := map[int]*peer.Nonces{}
	var nonces [][peer.PubNonceSize]byte
	for i := range keys {
		if i%2 == 1 {
			theirNonces[i] = must(peer.GenNonces(peer.WithPublicKey(keys[i]), peer.WithCustomRand(r.rand)))
			r.nonces[i] = theirNonces[i].PubNonce
		}
		nonces = append(nonces, r.nonces[i])
	}
	sum, message := must(peer.AggregateNonces(nonces)), [32]byte(r.message)

	partials := make([]Partial, len(keys))
	theirPartials := make([]*peer.PartialSignature, len(keys))
	for i := range keys {
		if nonce, theirs := theirNonces[i]; theirs {
			secret := r.secrets[i].Bytes()
			private, _ := btcec.PrivKeyFromBytes(secret[:])
			theirPartials[i] = must(peer.Sign(nonce.SecNonce, private, sum, keys, message, tweaks.sign))
			partials[i] = theirPartials[i].S.Bytes()
			continue
		}
		partials[i] = must(r.session().Sign(r.secretNonces[i], r.secrets[i]))
		theirPartials[i] = &peer.PartialSignature{S: new(btcec.ModNScalar)}
		theirPartials[i].S.SetByteSlice(partials[i][:])
		if !theirPartials[i].Verify(nonces[i], sum, keys, keys[i], message, tweaks.sign) {
			t.Errorf("btcec rejects the partial of signer %d", i)
		}
	}
	signature := must(r.session().Aggregate(partials))
	verifyWithBtcec(t, r, signature)
	if theirs := peer.CombineSigs(theirPartials[1].R, theirPartials, tweaks.combine); !bytes.Equal(theirs.Serialize(), signature[:]) {
		t.Error("the signatures differ")
	}
}
