package rounds

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/custody"
	"github.com/tutti/tutti/scheme/musig2"
)

// Keygen is the [ceremony.Suspender] in which each party draws a key and
// announces its public half.
type Keygen struct {
	parties int
	secret  *musig2.SecretKey
	share   *Share
}

// NewKeygen returns one party's side of key generation.
func NewKeygen(parties int) *Keygen { return &Keygen{parties: parties} }

// Share returns this party's share, or nil until the run is done.
func (k *Keygen) Share() *Share { return k.share }

// Plan implements [ceremony.Protocol].
func (k *Keygen) Plan() ceremony.Plan {
	return ceremony.Plan{
		Name:    "musig2/secp256k1/keygen/1",
		Parties: k.parties,
		Rounds:  []ceremony.Round{{MaxBroadcast: len(musig2.PublicKey{}), Echo: ceremony.EchoFirst}},
	}
}

// Round implements [ceremony.Protocol].
func (k *Keygen) Round(session ceremony.Session, _ int, _ []ceremony.Message) (ceremony.Outbox, error) {
	var err error
	if k.secret, err = musig2.GenerateKey(session.Rand); err != nil {
		return ceremony.Outbox{}, err
	}
	public := k.secret.PublicKey()
	return ceremony.Outbox{Broadcast: public[:]}, nil
}

// Finish implements [ceremony.Protocol].
func (k *Keygen) Finish(_ ceremony.Session, in []ceremony.Message) error {
	keys, err := decode[musig2.PublicKey](in)
	if err != nil {
		return err
	}
	k.share, err = newShare(k.secret, keys)
	return err
}

// Discard implements [ceremony.Protocol].
func (k *Keygen) Discard() { k.secret = nil }

// Suspend implements [ceremony.Suspender].
func (k *Keygen) Suspend(custody.Permit) ([]byte, error) {
	if k.secret == nil {
		return nil, nil
	}
	secret := k.secret.Bytes()
	return secret[:], nil
}

// Resume implements [ceremony.Suspender].
func (k *Keygen) Resume(_ custody.Permit, state []byte) (err error) {
	if len(state) > 0 {
		k.secret, err = musig2.NewSecretKey(state)
	}
	return err
}
