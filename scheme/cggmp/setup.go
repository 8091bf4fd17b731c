package cggmp

import (
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// PrimesPerHolder is how many safe primes each holder brings to a [Setup].
const PrimesPerHolder = 4

var layout = moduli.Layout{Scheme: "cggmp24", HasKey: func(int) bool { return true }}

// Setup is the [ceremony.Protocol] in which every holder of a key makes and
// proves a Paillier key and Pedersen parameters. Party i is holder i.
type Setup struct {
	pausable
	made     *Signer
	exchange *moduli.Exchange
}

// NewSetup spends the primes, so that they serve no other key.
func NewSetup(own *share.Share, primes []*safeprime.Prime) *Setup {
	s := &Setup{made: &Signer{own: own}}
	plan, engine := ceremony.Plan{Rounds: []ceremony.Round{{}}}, setup{made: s.made}
	err := cosign.CheckShare(own)
	if err == nil {
		plan = layout.Plan(own)
		engine.Exchange, err = layout.NewExchange(own, primes)
	}
	s.exchange = engine.Exchange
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

// Signer returns nil until every proof has passed.
func (s *Setup) Signer() *Signer {
	if s.made.moduli == nil {
		return nil
	}
	return s.made
}

type setup struct {
	*moduli.Exchange
	made *Signer
}

func (s setup) Finish(session ceremony.Session, in []ceremony.Message) (err error) {
	if err = s.Verify(session, in); err == nil {
		s.made.moduli, err = s.Set()
	}
	return err
}

// A Signer is a share with every holder's proved moduli. It is safe for concurrent use.
type Signer struct {
	own    *share.Share
	moduli *moduli.Set
}

// Moduli returns every holder's public moduli. See [Setup.Vet].
func (s *Signer) Moduli() [][]byte { return s.moduli.Moduli() }

// MarshalSecret returns what the setup has added to the share. Guard it like the share.
func (s *Signer) MarshalSecret() []byte { return s.moduli.MarshalSecret() }

// ParseSigner reads what [Signer.MarshalSecret] wrote for this very share. It
// checks that the parts belong together, but has no proofs to check again.
func ParseSigner(own *share.Share, data []byte) (*Signer, error) {
	if err := cosign.CheckShare(own); err != nil {
		return nil, err
	}
	set, err := layout.Parse(own, data)
	if err != nil {
		return nil, err
	}
	return &Signer{own, set}, nil
}

// Format prints a placeholder.
func (Signer) Format(f fmt.State, _ rune) { fmt.Fprint(f, "cggmp.Signer(hidden)") }
