package rounds

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/musig2"
)

// Keygen is the [ceremony.Suspender] in which each party draws a key and
// announces its public half.
type Keygen struct {
	pausable
	rounds *keygen
}

type keygen struct {
	secret *musig2.SecretKey
	share  *Share
}

// NewKeygen returns one party's side of key generation.
func NewKeygen(parties int) *Keygen {
	k, plan := new(keygen), ceremony.Plan{
		Name:    "musig2/secp256k1/keygen/1",
		Parties: parties,
		Rounds:  []ceremony.Round{{MaxBroadcast: len(musig2.PublicKey{}), Echo: ceremony.EchoFirst}},
	}
	return &Keygen{pausable{drive.Pausable{Driver: drive.New(plan, k, nil)}}, k}
}

// Share returns this party's share, or nil until the run is done.
func (k *Keygen) Share() *Share { return k.rounds.share }

func (k *keygen) Round(session ceremony.Session, _ int, _ []ceremony.Message) (ceremony.Outbox, error) {
	var err error
	if k.secret, err = musig2.GenerateKey(session.Rand); err != nil {
		return ceremony.Outbox{}, err
	}
	public := k.secret.PublicKey()
	return ceremony.Outbox{Broadcast: public[:]}, nil
}

func (k *keygen) Finish(_ ceremony.Session, in []ceremony.Message) error {
	keys, err := decode[musig2.PublicKey](in)
	if err != nil {
		return err
	}
	k.share, err = newShare(k.secret, keys)
	return err
}

func (k *keygen) Erase() { k.secret = nil }

func (k *keygen) Save() ([]byte, error) {
	if k.secret == nil {
		return nil, nil
	}
	secret := k.secret.Bytes()
	return secret[:], nil
}

func (k *keygen) Load(state []byte) (err error) {
	if len(state) > 0 {
		k.secret, err = musig2.NewSecretKey(state)
	}
	return err
}
