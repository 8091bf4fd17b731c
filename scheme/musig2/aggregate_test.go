package musig2

import (
	"fmt"
	"slices"
	"testing"
)

// forEachPath runs check where partials are verified singly and as a batch,
// both by a newcomer and by the session that has already seen the valid ones.
func forEachPath(t *testing.T, check func(t *testing.T, session *Session, partials []Partial)) {
	for _, signers := range []int{3, 3 * minBatch} {
		for _, signing := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d signers, signing session %v", signers, signing), func(t *testing.T) {
				r := newRun(1, signers)
				session := r.session()
				partials := r.signAll(session)
				if !signing {
					session = r.session()
				}
				check(t, session, partials)
			})
		}
	}
}

func TestInvalidPartialNamesExactlyItsSender(t *testing.T) {
	forEachPath(t, func(t *testing.T, session *Session, partials []Partial) {
		for signer, valid := range partials {
			for bad, cause := range map[Partial]error{
				groupOrder:                         ErrPartialRange,
				{}:                                 ErrPartialMismatch,
				negated(valid):                     ErrPartialMismatch,
				plus(valid, one):                   ErrPartialMismatch,
				partials[(signer+1)%len(partials)]: ErrPartialMismatch,
			} {
				damaged := slices.Clone(partials)
				damaged[signer] = bad
				wantBlame(t, session.VerifyPartial(signer, bad), ContributionPartial, cause, signer)
				signature, err := session.Aggregate(damaged)
				wantBlame(t, err, ContributionPartial, cause, signer)
				if signature != [64]byte{} {
					t.Errorf("released %x", signature)
				}
			}
		}
		must(session.Aggregate(partials))
	})
}

func TestErrorsThatCancelAreCaught(t *testing.T) {
	forEachPath(t, func(t *testing.T, session *Session, partials []Partial) {
		partials[0], partials[2] = plus(partials[0], one), plus(partials[2], negated(one))
		wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialMismatch, 0, 2)
	})
}

func TestErrorsFittedToEarlierWeightsAreCaught(t *testing.T) {
	forEachPath(t, func(t *testing.T, session *Session, partials []Partial) {
		seed := session.batchSeed(partials)
		first, second := batchWeight(&seed, 0), batchWeight(&seed, 1)
		partials[0], partials[1] = plus(partials[0], second.Bytes()), plus(partials[1], negated(first.Bytes()))
		wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialMismatch, 0, 1)
	})
}

// With weights of w bits, about 2^w tries find errors that cancel.
func TestBatchWeightsVaryInAll128Bits(t *testing.T) {
	var varying [32]byte
	first := batchWeight(&one, 0)
	for signer := 1; signer <= 64; signer++ {
		weight := batchWeight(&one, signer)
		for i, b := range weight.Bytes() {
			varying[i] |= b ^ first.Bytes()[i]
		}
	}
	if !slices.Equal(varying[16:], slices.Repeat([]byte{0xff}, 16)) {
		t.Errorf("only the bits %x vary", varying)
	}
}

func TestCulpritsWithDifferentFaultsAreAllNamed(t *testing.T) {
	forEachPath(t, func(t *testing.T, session *Session, partials []Partial) {
		partials[1], partials[2] = one, groupOrder
		err := errorOf(session.Aggregate(partials))
		wantBlame(t, err, ContributionPartial, ErrPartialMismatch, 1, 2)
		wantBlame(t, err, ContributionPartial, ErrPartialRange, 1, 2)
	})
}

func TestAggregateNonceSessionVerifiesTheResult(t *testing.T) {
	r := newRun(2, 3)
	session := r.blindSession()
	partials := r.signAll(session)
	verifyWithBtcec(t, r, must(session.Aggregate(partials)))
	wantError(t, session.VerifyPartial(0, partials[0]), errNoncesUnknown)

	partials[1] = plus(partials[1], one)
	signature, err := session.Aggregate(partials)
	wantError(t, err, ErrInvalidSignature)
	if signature != [64]byte{} {
		t.Errorf("released %x", signature)
	}
	partials[1] = groupOrder
	wantBlame(t, errorOf(session.Aggregate(partials)), ContributionPartial, ErrPartialRange, 1)
}

// When signers conspire so that the nonces cancel, every partial is valid and
// the signature is not.
func TestValidPartialsForAnInfiniteNonceGiveNoSignature(t *testing.T) {
	r := newRun(3, 2)
	first, second := exported(r.secretNonces[0]), exported(r.secretNonces[1])
	r.nonces[1] = r.nonces[0]
	for half := range 2 {
		*(*[32]byte)(second[32*half:]) = negated([32]byte(first[32*half:]))
		r.nonces[1][33*half] ^= 1
	}
	r.secretNonces = []*SecretNonce{imported(first), imported(second)}
	wantError(t, errorOf(r.session().Aggregate(r.signAll(r.session()))), ErrInvalidSignature)
}

func TestListsMustHaveOneEntryPerSigner(t *testing.T) {
	r := newRun(4, 3)
	wantError(t, errorOf(AggregateKeys(nil)), errNoSigners)
	wantError(t, errorOf(AggregateNonces(nil)), errNoSigners)
	// An extra zero leaves the sum valid, so only the count can refuse it.
	partials := append(r.signAll(r.session()), Partial{})
	nonces := append(slices.Clone(r.nonces), r.nonces[0])
	for _, count := range []int{0, 2, 4} {
		wantError(t, errorOf(NewSession(r.key, nonces[:count], nil)), errCount)
		wantError(t, errorOf(r.session().Aggregate(partials[:count])), errCount)
		wantError(t, errorOf(r.blindSession().Aggregate(partials[:count])), errCount)
	}
	for _, signer := range []int{-1, 3} {
		wantError(t, r.session().VerifyPartial(signer, partials[0]), errSignerIndex)
	}
}

func TestContributionErrorNamesTheCulprits(t *testing.T) {
	for want, signers := range map[string][]int{"the aggregator": nil, "signer 2": {2}, "signers 0, 3": {0, 3}} {
		err := &ContributionError{signers, ContributionPartial, ErrPartialRange}
		if err.Error() != "musig2: invalid partial signature from "+want+": not below the group order" {
			t.Errorf("signers %v: %v", signers, err)
		}
	}
}
