package member

import (
	"context"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/cosign"
	"github.com/tutti/tutti/payload"
)

// A Cosigned is a PSBT after one member's turn.
type Cosigned struct {
	// Output has the field "psbt", and once every input is final "transaction" and "txid".
	Output payload.Output
	// Nonces and Partials count what this turn added.
	Nonces, Partials int
	// WithoutNonce and WithoutPartial list the participants that this member's
	// unfinished signatures wait for. A signature waits for partials only once it has all nonces.
	WithoutNonce, WithoutPartial [][33]byte
}

// Cosign takes this member's turn at a PSBT that wallets pass among
// themselves (BIP-373). It adds a public nonce, adds a partial signature once all
// nonces are there, and finalises once all partials are. name is a [Participant],
// or a Bitcoin key of the default scheme, which aggregates its members' own keys.
//
// Each call shows and confirms the payload as [Member.Approve] does. Secret nonces
// are saved as under [Options.Detach], and a repeated call gives the same bytes.
func (m *Member) Cosign(ctx context.Context, name string, p Payload, options Options) (*Cosigned, error) {
	ctx, cancel := bounded(ctx)
	defer cancel()
	progress, err := cosign.Turn(ctx, m.home(), name, work.Payload(p), options.inner())
	if err != nil {
		return nil, public(err)
	}
	return new(Cosigned(progress)), nil
}

// A Participant is the public side of a key that this member holds alone, to
// stand beside other wallets' keys in a musig() descriptor. It signs only in [Member.Cosign].
type Participant struct {
	Name     string
	Key      *payload.Key
	BackedUp bool
}

func participantOf(r *home.Participant) Participant { return Participant{r.Name, r.Key(), r.BackedUp} }

func loaded(r *home.Participant, err error) (Participant, error) {
	if err != nil {
		return Participant{}, public(err)
	}
	defer clear(r.Secret[:])
	return participantOf(r), nil
}

// NewParticipant makes and stores a participant key. [Member.Backup] includes it.
func (m *Member) NewParticipant(name string) (Participant, error) {
	return loaded(m.home().NewParticipant(name))
}

// Participant returns the participant key that this home calls name.
func (m *Member) Participant(name string) (Participant, error) {
	return loaded(m.home().Participant(name))
}

// Participants returns this home's participant keys, sorted by name.
func (m *Member) Participants() (all []Participant, err error) {
	records, err := m.home().Participants()
	if err != nil {
		return nil, public(err)
	}
	return each(records, participantOf), nil
}
