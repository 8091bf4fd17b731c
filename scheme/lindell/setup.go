package lindell

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// The paper's P1 and P2.
const owner, helper = 0, 1

var (
	layout = moduli.Layout{Scheme: "lindell17", HasKey: func(holder int) bool { return holder == owner }}
	pair   = []int{owner, helper}
)

type pausable struct{ drive.Pausable }

// Err returns what is wrong with the constructor's arguments, if anything. No run
// then starts. A run that fails later reports that itself.
func (p pausable) Err() error { return p.Plan().Err }

// PrimesFor is how many safe primes a holder brings to a [Setup].
func PrimesFor(holder int) int { return layout.Primes(holder) }

func checkShare(own *share.Share) error {
	if err := cosign.CheckShare(own); err != nil {
		return err
	}
	if own.Public().Holders() != 2 || own.Public().Threshold() != 2 {
		return errPair
	}
	return nil
}

// Setup is the [ceremony.Protocol] in which the two holders make and prove their
// moduli, and holder 0 hands over its share encrypted. Party i is holder i.
type Setup struct {
	pausable
	made     *Signer
	exchange *moduli.Exchange
}

type encryptedShare struct {
	_          struct{} `cbor:",toarray"`
	Ciphertext []byte
	Proof      zk.EncryptionProof
}

// NewSetup spends the primes, so that they serve no other key.
func NewSetup(own *share.Share, primes []*safeprime.Prime) *Setup {
	s := &Setup{made: &Signer{own: own, lock: &lock{latch: new(latch)}}}
	plan, err := ceremony.Plan{}, checkShare(own)
	var engine drive.Engine
	if err == nil {
		plan = layout.Plan(own)
		if own.Public().Curve() == curve.P256 {
			engine, err = newSetup(p256.Group{}, s, primes)
		} else {
			engine, err = newSetup(k256.Group{}, s, primes)
		}
	}
	plan.Rounds = append(plan.Rounds, ceremony.Round{MaxBroadcast: paillier.CiphertextSize + zk.EncryptionProofSize + framing, Echo: ceremony.EchoNone})
	s.Driver = drive.New(plan, engine, err)
	return s
}

// Vet has the run pass each holder's moduli to check, and end with its error. Use it
// to refuse the [Signer.Moduli] of the key's earlier shares, which a thief may have factored.
func (s *Setup) Vet(check func(holder int, modulus []byte) error) {
	if s.exchange != nil {
		s.exchange.Vet = check
	}
}

// Signer returns nil until every proof has passed. The guard is as for [ParseSigner].
// All signers from one setup lock together.
func (s *Setup) Signer(guard Guard) *Signer {
	if s.made.moduli == nil {
		return nil
	}
	signer := *s.made
	signer.lock = &lock{s.made.lock.latch, guard}
	return &signer
}

type setup[P curve.Point[P, S], S curve.Scalar[S]] struct {
	*moduli.Exchange
	quorum *cosign.Quorum[P, S]
	made   *Signer
}

func newSetup[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], outer *Setup, primes []*safeprime.Prime) (s setup[P, S], err error) {
	s.made = outer.made
	if s.quorum, err = cosign.NewQuorum(g, s.made.own, pair, nil); err == nil {
		s.Exchange, err = layout.NewExchange(s.made.own, primes)
	}
	outer.exchange = s.Exchange
	return s, err
}

func (s setup[P, S]) Erase() {
	s.Exchange.Erase()
	s.quorum.Erase()
}

// statement says that a ciphertext contains the owner's share, as a small integer.
// An ElGamal commitment with the key G and the nonce 1 is that share's point plus G.
func (s setup[P, S]) statement(set *moduli.Set, ciphertext bignum.Nat) zk.Encryption[P, S] {
	q, g := s.quorum, s.quorum.Group.Generator()
	return zk.Encryption[P, S]{
		Group: q.Group, Verifier: set.Holders[helper].Pedersen, Key: set.Holders[owner].Key, C: ciphertext,
		ElGamal: zk.ElGamal[P]{Key: g, B: g, X: q.Shares[owner].Mul(q.Weights[owner]).Add(g)},
	}
}

func shareContext(session ceremony.Session) zk.Context {
	return moduli.Context(session, "share", owner, helper, 0)
}

func (s setup[P, S]) Round(session ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	if round <= moduli.RoundProve {
		return s.Exchange.Round(session, round, in)
	}
	if err = s.Verify(session, in); err != nil || session.Self != owner {
		return out, err
	}
	x := paillier.FromScalar(s.quorum.Secret)
	defer x.Erase()
	out.Broadcast, err = s.encrypt(session, x)
	return out, err
}

func (s setup[P, S]) encrypt(session ceremony.Session, x bignum.Nat) ([]byte, error) {
	set, err := s.Set()
	if err != nil {
		return nil, err
	}
	random, err := moduli.Random(session, s.made.own, moduli.RoundProve+1)
	if err != nil {
		return nil, err
	}
	defer random.Erase()
	key := set.Holders[owner].Key
	nonce := key.N.Random(random)
	defer nonce.Erase()
	ciphertext := key.Encrypt(x, nonce)
	proof := s.statement(set, ciphertext).Prove(shareContext(session), x, nonce, s.quorum.Group.NewScalar(1), random)
	return wire.Marshal(encryptedShare{Ciphertext: key.N2.Encode(ciphertext), Proof: proof}), nil
}

func (s setup[P, S]) Finish(session ceremony.Session, in []ceremony.Message) error {
	if err := cosign.ExpectSilence(helper, in[helper]); err != nil {
		return err
	}
	message, err := cosign.Decode[encryptedShare](owner, in[owner].Broadcast)
	if err != nil {
		return err
	}
	set, err := s.Set()
	if err != nil {
		return err
	}
	ciphertext, err := set.Holders[owner].Key.N2.ParseUnit(message.Ciphertext)
	if err == nil && session.Self == helper {
		err = s.statement(set, ciphertext).Verify(shareContext(session), message.Proof)
	}
	if err != nil {
		return moduli.Verdict(owner, errEncryptedShare, err)
	}
	set.SetExtra(message.Ciphertext)
	s.made.moduli, s.made.encrypted = set, ciphertext
	return nil
}
