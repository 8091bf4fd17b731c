package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/asn1"
	"encoding/json"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	decred "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/member"
)

type scalarPair struct{ R, S *big.Int }

func (p scalarPair) plain() []byte {
	return slices.Concat(p.R.FillBytes(make([]byte, 32)), p.S.FillBytes(make([]byte, 32)))
}

func (p scalarPair) der() []byte {
	der, _ := asn1.Marshal(p) // two integers always encode
	return der
}

func pairOf(plain []byte) scalarPair {
	return scalarPair{new(big.Int).SetBytes(plain[:32]), new(big.Int).SetBytes(plain[32:])}
}

// setECDSAValues gives scripts signatures on "hello", whose SHA-256 is HELLO.
// decred made those that start with K_, under SECRET1, and crypto/ecdsa those with P_.
func setECDSAValues(set func(name string, value []byte)) error {
	seed, digest := sha256.Sum256([]byte("key 1")), sha256.Sum256([]byte("hello"))
	set("HELLO", digest[:])

	secret := secp256k1.PrivKeyFromBytes(seed[:])
	compact := decred.SignCompact(secret, digest[:], false)
	low := pairOf(compact[1:])
	high := scalarPair{low.R, new(big.Int).Sub(secp256k1.Params().N, low.S)}
	set("K_LONG", secret.PubKey().SerializeUncompressed())
	set("K_SIG", low.plain())
	set("K_DER", low.der())
	set("K_HIGH", high.plain())
	set("K_HIGH_DER", high.der())
	set("K_V", compact[:1])
	set("K_ID", []byte{compact[0] - 27})
	set("K_WRONG_ID", []byte{(compact[0] - 27) ^ 1})

	nist, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed[:])
	if err != nil {
		return err
	}
	long, err := nist.PublicKey.Bytes()
	if err != nil {
		return err
	}
	der, err := ecdsa.SignASN1(rand.Reader, nist, digest[:])
	set("P_LONG", long)
	set("P_KEY", append([]byte{2 + long[64]&1}, long[1:33]...))
	set("P_DER", der)
	return err
}

// ecdsa-verify KEY DIGEST checks every field of the last event, a signature, with other people's code.
func scriptECDSAVerify(ts *testscript.TestScript, _ bool, args []string) {
	line, err := json.Marshal(lastEvent(ts, "signature"))
	ts.Check(err)
	var e show.SignatureEvent
	ts.Check(json.Unmarshal(line, &e))
	if e.PublicKey.String() != args[0] || e.Digest.String() != args[1] || e.RecoveryID == nil {
		ts.Fatalf("wrong key or digest, or no recovery id")
	}
	if valid, by := independent.VerifyECDSA(string(e.Curve), e.PublicKey, [32]byte(e.Digest), e.Signature); !valid {
		ts.Fatalf("%q rejects the signature", by)
	}
	pair, order := pairOf(e.Signature), elliptic.P256().Params().N
	if e.Curve == curve.Secp256k1 {
		order = secp256k1.Params().N
		key, _, err := decred.RecoverCompact(append([]byte{27 + *e.RecoveryID}, e.Signature...), e.Digest)
		ts.Check(err)
		if !bytes.Equal(key.SerializeCompressed(), e.PublicKey) {
			ts.Fatalf("the recovery id leads to another key")
		}
	}
	if pair.S.Cmp(new(big.Int).Rsh(order, 1)) > 0 || !bytes.Equal(e.DER, pair.der()) {
		ts.Fatalf("s is high, or the DER is another signature")
	}
}

func TestDERAsLongAsAPlainSignatureIsStillDER(t *testing.T) {
	digest := sha256.Sum256([]byte("hello"))
	for _, size := range []int{64, 65} {
		// Any r that is a point's x, with any s, is valid under the key that it recovers.
		pair := scalarPair{secp256k1.Params().Gx, new(big.Int).Lsh(big.NewInt(1), uint(8*(size-39)))}
		key, _, err := decred.RecoverCompact(append([]byte{27}, pair.plain()...), digest[:])
		if err != nil || len(pair.der()) != size {
			t.Fatal(len(pair.der()), err)
		}
		code, stdout, stderr := runInProcess(t.Context(), nil, "verify", "--scheme", "ecdsa", "--message", "hello",
			"--key", ui.Hex(key.SerializeCompressed()).String(), "--signature", ui.Hex(pair.der()).String())
		if code != 0 || stderr != "" {
			t.Error(size, code, stdout, stderr)
		}
	}
}

func TestApproversSeeAChangeOfScheme(t *testing.T) {
	for scheme, changed := range map[string]bool{"old": false, "new": true} {
		var shown strings.Builder
		show.Request(&ui.UI{Stderr: &shown}, member.Request{Proposal: &member.Proposal{OldScheme: "old", Scheme: scheme}})
		if strings.Contains(shown.String(), "SCHEME     "+scheme+", from old") != changed {
			t.Error(shown.String())
		}
	}
}
