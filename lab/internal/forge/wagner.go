package forge

import (
	"encoding/binary"

	"github.com/tutti/tutti/curve/secp256k1"
)

const (
	wagnerRuns             = 4
	minCutBits, maxCutBits = 21, 30
	// wagnerTargets is how many forged nonces she tries, to keep the greatest
	// challenge: four challenges rarely add up to a small one.
	wagnerTargets = 64
)

// Wagner is how Wagner's attack went.
type Wagner struct {
	// Challenges add up to Target, or are absent if no four do.
	Challenges               []int
	Target, ListSize, Hashes int
}

// wagnerListSize is the cube root of the number of challenges, rounded up to a
// power of two. At full size that is near 2⁸⁵.
func wagnerListSize(challengeBits int) int { return 1 << ((challengeBits + 2) / 3) }

// planWagner gives every run the weight 1, and searches for four challenges
// that add up to the forgery's. The plan is nil if there are none.
func (a *attacker) planWagner(listSize int) (*plan, *Wagner, error) {
	if err := a.openRuns(wagnerRuns); err != nil {
		return nil, nil, err
	}
	answers, err := a.options(a.runs, listSize)
	if err != nil {
		return nil, nil, err
	}
	p := &plan{weights: make([]secp256k1.Scalar, wagnerRuns)}
	var lists [wagnerRuns][]int64
	for i := range lists {
		p.weights[i].SetUint64(1)
		for j := range answers[i] {
			lists[i] = append(lists[i], answers[i][j].cutChallenge())
		}
	}
	forgeries, err := a.prepareForgeries(p, answers, wagnerTargets)
	if err != nil {
		return nil, nil, err
	}
	for _, forgery := range forgeries {
		if forgery.cutChallenge() >= p.forgery.cutChallenge() {
			p.forgery = forgery
		}
	}

	report := &Wagner{Target: int(p.forgery.cutChallenge()), ListSize: listSize, Hashes: a.hashes}
	picks, found := fourSum(lists, p.forgery.cutChallenge(), int64(listSize))
	if !found {
		return nil, report, nil
	}
	for i, pick := range picks {
		p.answers = append(p.answers, answers[i][pick])
		report.Challenges = append(report.Challenges, int(lists[i][pick]))
	}
	return p, report, nil
}

func (o *option) cutChallenge() int64 {
	encoded := o.challenge.Bytes()
	return int64(binary.BigEndian.Uint64(encoded[24:]))
}
