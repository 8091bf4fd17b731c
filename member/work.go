package member

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/signature/ecdsa"
)

// work is a payload as one member has decoded it for its key.
type work struct {
	scheme scheme
	// decoded is nil for a message.
	decoded payload.Payload
	jobs    []job
}

// A job is one signature to be made.
type job struct {
	// publicKey is in the scheme's form, and tweak leads there from the group's key.
	publicKey []byte
	tweak     *derive.Tweak
	message   []byte
	path      derive.Path
	// hash and digest are for ECDSA. A raw digest has neither hash nor message.
	hash   ecdsa.Hash
	digest [32]byte
}

// plan decodes a payload of the key's purpose. wallets is for [payload.Key.Wallets].
func (h *holding) plan(body payloadBody, wallets ...string) (*work, error) {
	w := &work{scheme: h.scheme}
	wanted := []payload.Job{{Path: body.Path, Message: body.Data, Hash: ecdsa.SHA256}}
	err := h.scheme.checkMessage(body)
	if err == nil && body.Kind != PurposeMessage {
		key := h.payloadKey()
		key.Wallets = wallets
		if w.decoded, err = body.decode(key); err == nil {
			wanted = w.decoded.Jobs()
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(wanted) == 0:
		return nil, failf(BadInput, "nothing in the payload is for this key to sign")
	case len(wanted) > MaxSignatures:
		return nil, failf(BadInput, "the payload needs %d signatures, and a request makes at most %d", len(wanted), MaxSignatures)
	}
	for _, want := range wanted {
		j, err := h.job(want)
		if err != nil {
			return nil, err
		}
		if body.Prehashed {
			j.message, j.hash, j.digest = []byte{}, 0, [32]byte(body.Data)
		}
		w.jobs = append(w.jobs, j)
	}
	return w, nil
}

func (h *holding) job(want payload.Job) (j job, err error) {
	j.message, j.path = want.Message, want.Path
	if h.scheme.isECDSA() {
		var known bool
		if j.digest, known = want.Hash.Sum(want.Message); !known {
			return j, errors.New("the payload names no hash")
		}
		j.hash = want.Hash
	}
	key, tweak, err := h.descend(want.Path)
	if err == nil && want.Taproot {
		key, tweak, err = taprootTweak(key, tweak, want.MerkleRoot)
	}
	if err == nil {
		j.publicKey, j.tweak = h.scheme.publicKey(key), tweak
	}
	return j, err
}

// taprootTweak adds BIP-341's tweak to that of a path. It applies to the key with
// an even y; for the other one, subtracting it gives the same x.
func taprootTweak(key []byte, pathTweak *derive.Tweak, merkleRoot []byte) (tweaked []byte, tweak *derive.Tweak, err error) {
	g := k256.Group{}
	sum := taghash.New("TapTweak").Sum(key[1:], merkleRoot)
	point, pointErr := g.ParsePoint(key)
	t, tweakErr := g.ParseScalar(sum[:])
	if err := errors.Join(pointErr, tweakErr); err != nil {
		return nil, nil, fmt.Errorf("the Taproot tweak: %w", err)
	}
	if key[0] == 3 {
		t = t.Neg()
	}
	return point.Add(g.BaseMul(t)).Bytes(), derive.NewTweak(g.ReduceScalar(pathTweak.Bytes()).Add(t).Bytes()), nil
}

// checkOverrides refuses what this member has not allowed for itself.
func (w *work) checkOverrides(options Options) error {
	if w.decoded == nil {
		return nil
	}
	for _, warning := range w.decoded.Describe().Warnings {
		if warning.Override != "" && !slices.Contains(options.Allow, warning.Override) {
			return &Error{Class: Refused, Err: (*OverrideError)(&warning)}
		}
	}
	return nil
}

// finish takes all signatures in a row, and describes them if the group could have made them.
func (w *work) finish(signatures []byte) (*Signature, error) {
	size := len(signatures) / len(w.jobs)
	if size == 0 || size*len(w.jobs) != len(signatures) {
		return nil, errors.New("the signatures have the wrong length")
	}
	var all []*Signature
	var answers []payload.Signature
	for i, j := range w.jobs {
		signature, err := w.scheme.verified(j, bytes.Clone(signatures[i*size:][:size]))
		if err != nil {
			return nil, err
		}
		answer := payload.Signature{Bytes: signature.Bytes}
		if signature.ECDSA != nil {
			answer.RecoveryID = signature.ECDSA.RecoveryID
		}
		all, answers = append(all, signature), append(answers, answer)
	}
	first := all[0]
	if first.More = all[1:]; w.decoded != nil {
		output, err := w.decoded.Finish(answers)
		if err != nil {
			return nil, err
		}
		first.Output = &output
	}
	return first, nil
}

func (s scheme) verified(j job, signature []byte) (*Signature, error) {
	result := &Signature{Scheme: s.name, Curve: s.curve, PublicKey: j.publicKey, Message: j.message, Bytes: signature}
	if !s.isECDSA() {
		return result, s.suite.Verify(j.publicKey, j.message, signature)
	}
	if len(signature) != len(ecdsa.Signature{}) || !ecdsa.IsLowS(s.curve, ecdsa.Signature(signature)) {
		return nil, errors.New("that is no ECDSA signature with low s")
	}
	parsed := ecdsa.Signature(signature)
	id, err := ecdsa.RecoveryID(s.curve, j.publicKey, j.digest, parsed)
	result.ECDSA = &ECDSADetails{Digest: j.digest, RecoveryID: id, DER: parsed.DER()}
	return result, err
}
