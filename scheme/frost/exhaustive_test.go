package frost

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/tinygroup"
)

// These tests run the real code on a group of 13 elements. Every hash to a scalar
// is the test's choice, so that they reach what a real suite meets once in 2^252 runs.

type tinyScalar = tinygroup.Scalar

var tiny tinygroup.Group

// A trial is every scalar that enters a signature of two signers.
type trial struct {
	key, slope  tinyScalar
	identifiers [2]tinyScalar
	nonces      [4]tinyScalar // each signer's hiding and binding nonce
	factors     [2]tinyScalar
	challenge   tinyScalar
}

var usualTrial = trial{key: 3, slope: 2, identifiers: [2]tinyScalar{1, 4}, nonces: [4]tinyScalar{1, 2, 3, 4}, factors: [2]tinyScalar{5, 6}, challenge: 7}

func (c trial) suite() *Suite[tinygroup.Point, tinyScalar] {
	suite, drawn := bigEndianSuite(tiny, ""), 0
	suite.wide = func(domain string, parts ...[]byte) []byte {
		switch domain {
		case "nonce":
			drawn++
			return c.nonces[drawn-1].Bytes()
		case "rho":
			return c.factors[slices.Index(c.identifiers[:], tinyScalar(parts[1][0]))].Bytes()
		}
		return c.challenge.Bytes()
	}
	return suite
}

func (c trial) share(place int) tinyScalar {
	return tinygroup.Mod(int(c.key) + int(c.slope)*int(c.identifiers[place]))
}

// want is what one holder of the whole key and of the whole nonce would sign.
func (c trial) want() ([]byte, error) {
	k := 0
	for place, factor := range c.factors {
		k += int(c.nonces[2*place]) + int(factor)*int(c.nonces[2*place+1])
	}
	switch first, second := c.identifiers[0], c.identifiers[1]; {
	case first == 0 || second == 0:
		return nil, ErrSignerRange
	case first == second:
		return nil, ErrDuplicateSigner
	case c.share(0) == 0 || c.share(1) == 0:
		return nil, ErrPublicShare
	case c.key == 0:
		return nil, ErrKeyMismatch
	case first > second:
		return nil, ErrUnsorted
	case slices.Contains(c.nonces[:], 0):
		return nil, ErrNonceRange
	case tinygroup.Mod(k) == 0:
		return nil, curve.ErrIdentity
	}
	return slices.Concat(tiny.BaseMul(tinygroup.Mod(k)).Bytes(), tinygroup.Mod(k+int(c.challenge)*int(c.key)).Bytes()), nil
}

func (c trial) sign() (session *Session[tinygroup.Point, tinyScalar], shares [][]byte, err error) {
	suite := c.suite()
	identifiers := [][]byte{c.identifiers[0].Bytes(), c.identifiers[1].Bytes()}
	quorum, err := suite.ParseQuorum(tiny.BaseMul(c.key).Bytes(), 2, identifiers, [][]byte{tiny.BaseMul(c.share(0)).Bytes(), tiny.BaseMul(c.share(1)).Bytes()})
	if err != nil {
		return nil, nil, err
	}
	var signers [2]*Signer[tinygroup.Point, tinyScalar]
	var nonces [2]*Nonce[tinygroup.Point, tinyScalar]
	commitments := make([][]byte, 2)
	for place := range signers {
		signers[place] = must(suite.ParseSigner(identifiers[place], c.share(place).Bytes()))
		if nonces[place], commitments[place], err = signers[place].Commit(bytes.NewReader([]byte{63: 1}), nil); err != nil {
			return nil, nil, err
		}
	}
	if session, err = quorum.NewSession(commitments, message); err != nil {
		return nil, nil, err
	}
	return session, [][]byte{must(session.Sign(nonces[0], signers[0])), must(session.Sign(nonces[1], signers[1]))}, nil
}

func TestEveryInputSignsOrIsRefused(t *testing.T) {
	for name, vary := range map[string]func(*trial, []tinyScalar){
		"sharings and quorums": func(c *trial, x []tinyScalar) { c.key, c.slope, c.identifiers = x[0], x[1], [2]tinyScalar(x[2:]) },
		"nonces":               func(c *trial, x []tinyScalar) { c.nonces = [4]tinyScalar(x) },
		"keys and hashes":      func(c *trial, x []tinyScalar) { c.key, c.challenge, c.factors = x[0], x[1], [2]tinyScalar(x[2:]) },
	} {
		signed := 0
		for tuple := range tinygroup.Tuples(4) {
			c := usualTrial
			vary(&c, tuple)
			var signature []byte
			session, shares, err := c.sign()
			if err == nil {
				signature, err = session.Aggregate(shares)
				signed++
			}
			if want, refusal := c.want(); !errors.Is(err, refusal) || !bytes.Equal(signature, want) {
				t.Fatalf("%+v: got %v, %v, want %v, %v", c, signature, err, want, refusal)
			}
		}
		if signed == 0 {
			t.Errorf("%s: nothing was signed", name)
		}
	}
}

// Errors that cancel leave the honest signature. Any others name exactly their senders.
func TestEveryPairOfSignatureShares(t *testing.T) {
	c := usualTrial
	for c.challenge = range tinyScalar(tinygroup.Order) {
		session, honest, err := c.sign()
		want := must(c.want())
		for offsets := range tinygroup.Tuples(2) {
			var shares [][]byte
			var culprits []int
			for place, share := range must(honest, err) {
				shares = append(shares, tinyScalar(share[0]).Add(offsets[place]).Bytes())
				if offsets[place] != 0 {
					culprits = append(culprits, place)
				}
			}
			if signature, err := session.Aggregate(shares); offsets[0].Add(offsets[1]) != 0 {
				refuses(t, ErrShareMismatch, culprits...)(signature, err)
			} else if !bytes.Equal(signature, want) {
				t.Fatalf("%+v, offsets %v: %v", c, offsets, err)
			}
		}
	}
}

func TestEverySignatureUnderEveryKey(t *testing.T) {
	for x := range tinygroup.Tuples(4) {
		key, k, z, c := x[0], x[1], x[2], trial{challenge: x[3]}
		err := c.suite().Verify(tiny.BaseMul(key).Bytes(), message, slices.Concat(tiny.BaseMul(k).Bytes(), z.Bytes()))
		valid := key != 0 && k != 0 && z == tinygroup.Mod(int(k)+int(c.challenge)*int(key))
		if valid && err != nil || !valid && !errors.Is(err, ErrInvalidSignature) {
			t.Fatalf("%v: %v", x, err)
		}
	}
}
