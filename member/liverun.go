package member

import (
	"context"
	"errors"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/dkls"
	"github.com/tutti/tutti/share/derive"
)

// A liveRun implements [live.Run].
type liveRun struct {
	key      *openKey
	signers  []int
	members  []Peer
	channel  *ceremony.Channel
	run      *ceremony.Run
	signings []signing
	ahead    *cggmp.Presigning
}

func (k *openKey) Sign(ctx context.Context, attempt []byte, signers []int, w live.Work, presignature *cggmp.Presignature) (live.Run, [][]byte, error) {
	r, h := &liveRun{key: k, signers: signers}, *k.holding
	if _, err := k.member.link(k.record, &h); err != nil {
		return nil, nil, err
	}
	var parts []ceremony.Protocol
	for _, j := range w.(*prepared).work.jobs {
		var part signing
		if presignature != nil {
			part = h.cggmp.NewCompletion(presignature, signers, j.tweak, j.hash, j.message)
		} else {
			part = h.signing(signers, j)
		}
		r.signings, parts = append(r.signings, part), append(parts, part)
	}
	return r.start(ctx, attempt, ceremony.Batch(parts[0], parts[1:]...))
}

func (k *openKey) Presign(ctx context.Context, attempt []byte, signers []int, path derive.Path) (live.Run, [][]byte, error) {
	_, tweak, err := k.holding.descend(path)
	if err != nil {
		return nil, nil, err
	}
	r := &liveRun{key: k, signers: signers, ahead: k.holding.cggmp.NewPresigning(signers, tweak)}
	return r.start(ctx, attempt, r.ahead)
}

func (r *liveRun) start(ctx context.Context, attempt []byte, protocol ceremony.Protocol) (live.Run, [][]byte, error) {
	k := r.key
	if !k.record.isQuorum(r.signers) {
		protocol.Discard()
		return nil, nil, failf(Refused, "the signers are not a quorum")
	}
	r.channel = k.channel.Sub(attempt)
	config := ceremony.Config{
		Channel: r.channel, Self: k.member.identity, Spread: spreadOverCores(ctx, nil),
		Terms: []ceremony.Term{{Name: "epoch of the key", Value: wire.Marshal([]any{k.record.Epoch, k.record.Transcript})}},
	}
	for _, signer := range r.signers {
		peer := k.peers[signer]
		r.members, config.Parties = append(r.members, peer), append(config.Parties, peer.Identity)
	}
	run, out, err := ceremony.Start(config, protocol)
	if r.run = run; err != nil {
		return nil, nil, r.explain(err)
	}
	return r, out, nil
}

func (r *liveRun) Receive(envelope []byte) ([][]byte, error) {
	letter, err := r.channel.Open(envelope)
	if err != nil {
		return nil, nil //nolint:nilerr // it belongs to no run of ours
	}
	out, err := r.run.Receive(letter)
	if err != nil {
		return out, r.explain(err)
	}
	return out, nil
}

func (r *liveRun) explain(err error) error {
	if failure, ok := errors.AsType[*ceremony.Error](err); ok && failure.Class == ceremony.Locked {
		r.key.locked.Store(true)
	}
	if failure, ok := errors.AsType[*ceremony.Error](err); ok && failure.Class == ceremony.Banned && !errors.Is(err, dkls.ErrBanned) {
		for _, party := range failure.Culprits {
			if err := r.key.member.ban(r.key.record, r.signers[party], failure.Err); err != nil {
				return classify(err)
			}
		}
	}
	return classify(runError(err, r.members))
}

func (r *liveRun) Done() bool { return r.run.Done() }

func (r *liveRun) Stop() { r.run.Stop() }

func (r *liveRun) Missing() (members []int) {
	for _, party := range r.run.Missing() {
		members = append(members, r.signers[party])
	}
	return members
}

func (r *liveRun) Signatures() []byte { return joinSignatures(r.signings) }

func (r *liveRun) Presignature() *cggmp.Presignature { return r.ahead.Presignature() }

func joinSignatures(signings []signing) (all []byte) {
	for _, part := range signings {
		all = append(all, part.Signature()...)
	}
	return all
}

// isQuorum holds for just enough members, in ascending order.
func (k *keyRecord) isQuorum(signers []int) bool {
	ascending := slices.IsSorted(signers) && len(slices.Compact(slices.Clone(signers))) == len(signers)
	return len(signers) == k.Roster.Offer.Threshold && ascending && signers[0] >= 0 && signers[len(signers)-1] < len(k.Roster.Seats)
}
