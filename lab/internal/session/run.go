// Package session is the exhibit in which a group signs with the library's MuSig2.
package session

import (
	"io"
	"slices"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/lab/internal/typed"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

const minSigners, maxSigners = 2, 5

// Request describes a run.
type Request struct {
	Size    int
	Message string
	Sort    bool
	// Secrets, if any, are those of an earlier run of the same size.
	Secrets []exhibit.Word
}

// Signer is everything that one member holds or sends.
type Signer struct {
	Secret    exhibit.Word
	PublicKey musig2.PublicKey
	// Position is the key's place in the list that was aggregated.
	Position     int
	Coefficient  exhibit.Word
	SecretNonces [2]exhibit.Word
	PublicNonces [2]exhibit.Point
	Partial      musig2.Partial
}

// Run is a whole signing run. Its signers keep their order even when their keys
// are sorted.
type Run struct {
	Digest                   exhibit.Word
	Sorted                   bool
	Signers                  []Signer
	ListHash, GroupKey       exhibit.Word
	AggregateNonce           [2]exhibit.Point
	B                        exhibit.Word
	R                        exhibit.Point `json:"R"`
	E                        exhibit.Word
	NonceNegated, KeyNegated bool
	Outcome                  Outcome
}

// Sign runs both rounds and aggregates.
func Sign(rand io.Reader, request Request) (*Run, error) {
	digest, err := typed.Digest("message", request.Message)
	if err != nil {
		return nil, err
	}
	secrets, err := request.secretKeys(rand)
	if err != nil {
		return nil, err
	}
	secretNonces, publicNonces, err := exhibit.NewNonces(rand, secrets)
	if err != nil {
		return nil, err
	}
	run := &Run{Digest: digest, Sorted: request.Sort, Signers: seat(secrets, publicNonces, request.Sort)}
	round, err := openRound(run)
	if err != nil {
		return nil, err
	}
	for i := range run.Signers {
		signer := &run.Signers[i]
		if signer.Partial, err = round.session.Sign(secretNonces[i], secrets[i]); err != nil {
			return nil, err
		}
		signer.Coefficient = round.record.Word("keyagg/coefficient", signer.Position)
		signer.SecretNonces[0] = round.record.Word("sign/k1", signer.Position)
		signer.SecretNonces[1] = round.record.Word("sign/k2", signer.Position)
	}
	run.ListHash = round.record.Word("keyagg/list-hash", observe.Group)
	run.GroupKey = round.key.XOnly()
	run.AggregateNonce = exhibit.Halves(round.session.AggregateNonce())
	run.B = round.record.Word("session/b", observe.Group)
	run.R = round.record.Point("session/R", observe.Group)
	run.E = round.record.Word("session/e", observe.Group)
	run.NonceNegated = round.record.Flag("session/nonce-negated")
	run.KeyNegated = round.record.Flag("session/key-negated")
	run.Outcome = round.aggregate(run.partials())
	return run, nil
}

func (r Request) secretKeys(rand io.Reader) ([]*musig2.SecretKey, error) {
	if err := fault.UnlessBetween("size", r.Size, minSigners, maxSigners); err != nil {
		return nil, err
	}
	if len(r.Secrets) == 0 {
		secrets, err := exhibit.NewSecrets(rand, r.Size)
		// Switching KeySort on must have something to do.
		if err == nil && exhibit.IsSorted(exhibit.PublicKeys(secrets)) {
			secrets[0], secrets[1] = secrets[1], secrets[0]
		}
		return secrets, err
	}
	if len(r.Secrets) != r.Size {
		return nil, fault.In("secrets", "There are %d secrets for %d signers.", len(r.Secrets), r.Size)
	}
	secrets := make([]*musig2.SecretKey, r.Size)
	for i := range secrets {
		var err error
		if secrets[i], err = musig2.NewSecretKey(r.Secrets[i][:]); err != nil {
			return nil, fault.In("secrets", "Secret %d is zero or not below the group order.", i+1)
		}
	}
	return secrets, nil
}

// seat gives each signer a place in the key list.
func seat(secrets []*musig2.SecretKey, nonces []musig2.PublicNonce, sort bool) []Signer {
	vacant := exhibit.PublicKeys(secrets)
	if sort {
		vacant = musig2.SortKeys(vacant)
	}
	signers := make([]Signer, len(secrets))
	for i, secret := range secrets {
		position := slices.Index(vacant, secret.PublicKey())
		vacant[position] = musig2.PublicKey{} // an equal key takes the next place
		signers[i] = Signer{Secret: secret.Bytes(), PublicKey: secret.PublicKey(), Position: position, PublicNonces: exhibit.Halves(nonces[i])}
	}
	return signers
}

func (r *Run) partials() []*musig2.Partial {
	partials := make([]*musig2.Partial, len(r.Signers))
	for i, signer := range r.Signers {
		partials[i] = &signer.Partial
	}
	return partials
}
