package moduli

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

func TestCommitmentsBind(t *testing.T) {
	session := sessionOf(victim)
	for name, change := range map[string]func(commitments, openings []ceremony.Message){
		"another opening": func(_, openings []ceremony.Message) {
			cosigntest.Edit(&openings[cheater].Broadcast, func(o *opening) { o.Contribution[0] ^= 1 })
		},
		"copied": func(commitments, openings []ceremony.Message) {
			commitments[cheater], openings[cheater] = commitments[victim], openings[victim]
		},
		"from another session": func(commitments, openings []ceremony.Message) {
			commitments[cheater].Broadcast = commitment(ceremony.Session{}, cheater, openings[cheater].Broadcast)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, commitments := after(RoundCommit, victim)
			_, openings := after(RoundOpen, victim)
			change(commitments, openings)
			must(p.Round(session, RoundOpen, commitments))
			_, err := p.Round(session, RoundProve, openings)
			wantBlame(t, err, cheater, ErrOpening)
		})
	}
	for _, early := range [][]byte{nil, make([]byte, 31), honest().inboxes[RoundOpen][victim][cheater].Broadcast} {
		p, in := after(RoundCommit, victim)
		in[cheater].Broadcast = early
		_, err := p.Round(session, RoundOpen, in)
		wantBlame(t, err, cheater, ceremony.ErrMalformed)
	}
	_, err := reopen(cheater, func(data *[]byte) { *data = append(*data, 0) })
	wantBlame(t, err, cheater, ceremony.ErrMalformed)

	seen := map[[32]byte]bool{{}: true}
	_, openings := after(RoundOpen, victim)
	for _, message := range openings {
		cosigntest.Edit(&message.Broadcast, func(o *opening) { seen[o.Salt], seen[o.Contribution] = true, true })
	}
	if len(seen) != 7 {
		t.Error("the salts and contributions are not all fresh")
	}
}

// publish puts parameters into an opening, with the best proof that they have.
func publish(o *opening, session ceremony.Session, sender int, p *paillier.Pedersen) {
	o.Moduli.Modulus, o.Moduli.S, o.Moduli.T = p.N.Bytes(), p.N.Encode(p.S), p.N.Encode(p.T)
	o.Proof = must(zk.ProvePedersen(Context(session, "pedersen", sender, sender, 0), p, stream()))
}

func TestModuliOfOtherSizes(t *testing.T) {
	sweep.Slow(t)
	moduli := map[int]*paillier.Modulus{
		256: product(primeAt(128, 475), primeAt(128, 1291)), 2048: product(primeAt(1024, 14027), primeAt(1024, 16955)),
		3070: product(primeAt(1535, 1715), primeAt(1535, 2971)), 8192: product(primeAt(4096, 8099), primeAt(4096, 22235)),
	}
	for i, bits := range slices.Sorted(maps.Keys(moduli)) {
		t.Run(fmt.Sprint(bits), func(t *testing.T) {
			sweep.Case(t, i%2, 2)
			n := moduli[bits]
			if n.BitLen() != bits {
				t.Fatalf("the modulus has %d bits", n.BitLen())
			}
			_, err := reopen(cheater, edit(func(o *opening) { o.Moduli.Paillier = n.Bytes() }))
			wantBlame(t, err, cheater, ErrModuli, paillier.ErrSize)
			_, err = reopen(cheater, edit(func(o *opening) { publish(o, sessionOf(cheater), cheater, paillier.GeneratePedersen(n, stream())) }))
			wantBlame(t, err, cheater, ErrModuli, paillier.ErrSize)
		})
	}
}

func TestUnsoundOpenings(t *testing.T) {
	n, session := product(fixed(4), fixed(5)), sessionOf(keyless)
	sound := paillier.GeneratePedersen(n, stream())
	outside := must(paillier.ParsePedersen(n, n.Encode(n.Sub(bignum.Nat{}, sound.S)), n.Encode(sound.T), sound.Lambda))
	rounds := func(count int) func(*opening) {
		return func(o *opening) { o.Proof.A, o.Proof.Z = o.Proof.A[:count], o.Proof.Z[:count] }
	}
	for name, c := range map[string]struct {
		sender int
		change func(*opening)
		causes []error
	}{
		"an even modulus":     {cheater, func(o *opening) { o.Moduli.Paillier[383]-- }, []error{ErrModuli, paillier.ErrEven}},
		"no key":              {cheater, func(o *opening) { o.Moduli.Paillier = nil }, []error{ErrModuli, paillier.ErrSize}},
		"an unwanted key":     {keyless, func(o *opening) { o.Moduli.Paillier = product(fixed(10), fixed(11)).Bytes() }, []error{ErrModuli}},
		"equal moduli":        {cheater, func(o *opening) { o.Moduli.Paillier = o.Moduli.Modulus }, []error{ErrModuli, ErrSharedPrime}},
		"a prime in both":     {cheater, func(o *opening) { o.Moduli.Paillier = product(fixed(6), fixed(10)).Bytes() }, []error{ErrModuli, ErrSharedPrime}},
		"s = 0":               {cheater, func(o *opening) { clear(o.Moduli.S) }, []error{ErrModuli, paillier.ErrUnit}},
		"t = 1":               {cheater, func(o *opening) { o.Moduli.T = n.Encode(bignum.FromUint64(1)) }, []error{ErrModuli, paillier.ErrTrivialBase}},
		"s is no power of t":  {keyless, func(o *opening) { publish(o, session, keyless, outside) }, []error{ErrPedersen, zk.ErrEquation}},
		"an earlier proof":    {keyless, func(o *opening) { publish(o, ceremony.Session{}, keyless, sound) }, []error{ErrPedersen, zk.ErrEquation}},
		"another's proof":     {keyless, func(o *opening) { publish(o, session, cheater, sound) }, []error{ErrPedersen, zk.ErrEquation}},
		"a proof of 1 round":  {keyless, rounds(1), []error{ErrPedersen, zk.ErrRounds}},
		"one of 127, at last": {cheater, rounds(127), []error{ErrPedersen, zk.ErrRounds}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := reopen(c.sender, edit(c.change))
			wantBlame(t, err, c.sender, c.causes...)
		})
	}
}

// reprove has the cheater's key be n, with a new factor proof for the victim.
func reprove(p *party, in []ceremony.Message, n *paillier.Modulus, to int) {
	e := p.engine
	e.state.Holders[cheater].Paillier = n.Bytes()
	c := e.joint(sessionOf(cheater), "factor", cheater, to)
	in[cheater].Direct = wire.Marshal(zk.ProveFactor(c, must(e.holders())[victim].Pedersen, n, stream()))
}

func proveBlum(p *party, n *paillier.Modulus) []byte {
	return wire.Marshal(must(zk.ProveBlum(p.engine.joint(sessionOf(cheater), "blum", cheater, cheater), n, stream())))
}

func TestUnsoundKeys(t *testing.T) {
	key := product(fixed(8), fixed(9))
	for name, c := range map[string]struct {
		change func(*testing.T, *party, []ceremony.Message)
		causes []error
	}{
		"three primes": {func(_ *testing.T, p *party, in []ceremony.Message) {
			n := product(primeAt(768, 779).Mul(primeAt(768, 3637)), fixed(9))
			reprove(p, in, n, victim)
			in[cheater].Broadcast = proveBlum(p, n)
		}, []error{ErrBlum, zk.ErrEquation}},
		"w = 0": {func(_ *testing.T, _ *party, in []ceremony.Message) {
			cosigntest.Edit(&in[cheater].Broadcast, func(proof *zk.BlumProof) { clear(proof.W) })
		}, []error{ErrBlum, paillier.ErrUnit}},
		"a 128-bit factor": {func(t *testing.T, p *party, in []ceremony.Message) {
			sweep.Slow(t)
			n := product(primeAt(128, 475), primeAt(2944, 5771))
			reprove(p, in, n, victim)
			in[cheater].Broadcast = proveBlum(p, n)
		}, []error{ErrFactor, zk.ErrRange}},
		"a proof for another verifier": {func(_ *testing.T, p *party, in []ceremony.Message) {
			reprove(p, in, key, keyless)
		}, []error{ErrFactor, zk.ErrEquation}},
		"another party's key and proof": {func(_ *testing.T, p *party, in []ceremony.Message) {
			reprove(p, in, product(fixed(2), fixed(3)), victim)
			in[cheater].Broadcast = in[victim].Broadcast
		}, []error{ErrBlum, zk.ErrEquation}},
		"no factor proof":  {func(_ *testing.T, _ *party, in []ceremony.Message) { in[cheater].Direct = nil }, []error{ceremony.ErrMalformed}},
		"no modulus proof": {func(_ *testing.T, _ *party, in []ceremony.Message) { in[cheater].Broadcast = nil }, []error{ceremony.ErrMalformed}},
	} {
		t.Run(name, func(t *testing.T) {
			p, in := after(RoundProve, victim)
			c.change(t, p, in)
			wantBlame(t, p.Finish(sessionOf(victim), in), cheater, c.causes...)
		})
	}
	p, in := after(RoundProve, victim)
	in[keyless] = in[cheater]
	wantBlame(t, p.Finish(sessionOf(victim), in), keyless, ceremony.ErrMalformed)
}

// The two setups differ in one contribution alone, and not even in their session id.
func TestAnEarlierSetupsProofsFail(t *testing.T) {
	sweep.Slow(t)
	p := must(reopen(keyless, edit(func(o *opening) { o.Contribution[0] ^= 1 })))
	_, earlier := after(RoundProve, victim)
	wantBlame(t, p.engine.Verify(sessionOf(victim), earlier), cheater, ErrFactor, zk.ErrEquation)
	reprove(p, earlier, product(fixed(8), fixed(9)), victim)
	wantBlame(t, p.engine.Verify(sessionOf(victim), earlier), cheater, ErrBlum, zk.ErrEquation)
}

func TestAPrimeInTwoHomesBlamesNobody(t *testing.T) {
	sweep.Slow(t)
	p, in := after(RoundProve, victim)
	e, four := p.engine, bignum.FromUint64(4).Bytes(paillier.ModulusSize)
	for _, ours := range []int{0, 2} {
		shared := product(fixed(ours), fixed(10))
		for _, theirs := range []Holder{
			{Pedersen: &paillier.Pedersen{N: shared}},
			{Pedersen: victimsSet().Holders[cheater].Pedersen, Key: &paillier.Key{N: shared}},
		} {
			cosigntest.WantFailure(t, checkCoprime([]Holder{victimsSet().Holders[victim], theirs}, victim), ErrSharedPrime, ceremony.Aborted)
		}
	}
	e.state.Holders[keyless] = published{Modulus: bytes.Clone(e.state.Holders[victim].Paillier), S: four, T: four}
	cosigntest.WantFailure(t, p.Finish(sessionOf(victim), in), ErrSharedPrime, ceremony.Aborted)
}
