package timing

import (
	"bytes"
	"io"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/dkls"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/scheme/frost/bip445"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/signature/bip340"
)

func signingSubjects() []subject {
	return []subject{
		{name: "bip340/key-and-nonce", prepare: func(secret []byte) func() {
			key, aux := must(bip340.NewPrivateKey(secretKey(secret))), (*[32]byte)(secret[64:])
			return func() { sink = must(key.SignWithoutSelfCheck(aux, []byte("fixed"))) }
		}},
		{name: "bip340/sign", prepare: func(secret []byte) func() {
			key, message := must(bip340.NewPrivateKey(secretKey(secret))), publicBytes(32)
			return func() { sink = must(key.Sign(public, message)) }
		}},
		{name: "musig2/nonce", prepare: func(secret []byte) func() {
			key := must(musig2.NewSecretKey(secretKey(secret)))
			return func() {
				_, nonce, err := musig2.GenerateNonce(bytes.NewReader(secret[64:]), key.PublicKey(), musig2.NonceInputs{SecretKey: key})
				sink = must(nonce, err)
			}
		}},
		{name: "musig2/sign", prepare: prepareMuSig2},
		{name: "frost-bip340/sign", prepare: prepareBIP445},
		{name: "frost-ed25519/sign", prepare: prepareFROST(frost.Ed25519())},
		{name: "frost-p256/sign", prepare: prepareFROST(frost.P256())},
		{name: "dkls23/sign", prepare: prepareDKLs},
	}
}

func secretKey(secret []byte) []byte { return scalarOf(k256.Group{}, secret).Bytes() }

func prepareMuSig2(secret []byte) func() {
	signers := []*musig2.SecretKey{must(musig2.NewSecretKey(secretKey(secret))), must(musig2.GenerateKey(public))}
	key := must(musig2.AggregateKeys([]musig2.PublicKey{signers[0].PublicKey(), signers[1].PublicKey()}))
	kept, sent := make([]*musig2.SecretNonce, 2), make([]musig2.PublicNonce, 2)
	for i, signer := range signers {
		var err error
		kept[i], sent[i], err = musig2.GenerateNonce(public, signer.PublicKey(), musig2.NonceInputs{})
		check(err)
	}
	session := must(musig2.NewSession(key, sent, publicBytes(32)))
	return func() { sink = must(session.Sign(kept[0], signers[0])) }
}

// pairOf shares a key 2-of-2. The fixed secret gives the same shares each time.
func pairOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], secret []byte) []*share.Share {
	dealer := bytes.Clone(secret[g.WideSize():])
	for i := range dealer {
		dealer[i] ^= 1 // zeros would be drawn again
	}
	whole := must(share.FromSecret(g.Name(), scalarOf(g, secret).Bytes(), [32]byte{}))
	return must(share.Deal(io.MultiReader(bytes.NewReader(dealer), public), whole, 2, 2))
}

func prepareFROST[P curve.Point[P, S], S curve.Scalar[S]](suite *frost.Suite[P, S]) func([]byte) func() {
	return func(secret []byte) func() {
		shares := pairOf(suite.Group(), secret)
		signers, kept, sent := make([]*frost.Signer[P, S], 2), make([]*frost.Nonce[P, S], 2), make([][]byte, 2)
		for i, own := range shares {
			var err error
			signers[i] = must(suite.NewSigner(own))
			kept[i], sent[i], err = signers[i].Commit(public, nil)
			check(err)
		}
		session := must(must(suite.NewQuorum(shares[0].Public(), []int{0, 1})).NewSession(sent, publicBytes(32)))
		return func() { sink = must(session.Sign(kept[0], signers[0])) }
	}
}

func prepareBIP445(secret []byte) func() {
	shares := pairOf(k256.Group{}, secret)
	signer, kept, sent := must(bip445.NewSigner(shares[0])), make([]*bip445.Nonce, 2), make([][]byte, 2)
	for i := range shares {
		var err error
		kept[i], sent[i], err = bip445.Commit(public, bip445.NonceInputs{})
		check(err)
	}
	session := must(must(bip445.NewQuorum(shares[0].Public(), []int{0, 1})).NewSession(sent, publicBytes(32)))
	return func() { sink = must(session.Sign(kept[0], signer)) }
}

// prepareDKLs times both signers from start to finish, base transfers included.
func prepareDKLs(secret []byte) func() {
	var parties []ceremony.Protocol
	digest := [32]byte(publicBytes(32))
	for _, own := range pairOf(k256.Group{}, secret) {
		parties = append(parties, must(dkls.NewSigner(own)).NewSigning([]int{0, 1}, nil, digest))
	}
	return func() {
		run := lockstep.Start(digest, public, parties...)
		sink = must(run, run.Finish())
	}
}
