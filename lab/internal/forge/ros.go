package forge

import "github.com/tutti/tutti/curve/secp256k1"

// rosRuns is one for each bit of a scalar.
const rosRuns = 256

// ROS is how the ROS attack went.
type ROS struct {
	// Choices has a 0 or a 1 for each run: which prepared answer was sent.
	Choices string
}

// planROS prepares two answers for run i, with challenges eᵢ⁰ and eᵢ¹, and gives
// it the weight 2ⁱ / (eᵢ¹ − eᵢ⁰). Sending the second instead of the first then
// adds exactly 2ⁱ to the weighted sum of challenges, so the runs can spell out any
// number in binary.
func (a *attacker) planROS() (*plan, *ROS, error) {
	if err := a.openRuns(rosRuns); err != nil {
		return nil, nil, err
	}
	answers, err := a.options(a.runs, 2)
	if err != nil {
		return nil, nil, err
	}
	weights := make([]secp256k1.Scalar, rosRuns)
	for i, pair := range answers {
		weights[i].Sub(&pair[1].challenge, &pair[0].challenge)
	}
	secp256k1.InvertScalars(weights)
	power := new(secp256k1.Scalar).SetUint64(1)
	for i := range weights {
		weights[i].Mul(&weights[i], power)
		power.Add(power, power)
	}
	p := &plan{weights: weights, answers: make([]option, rosRuns)}
	forgeries, err := a.prepareForgeries(p, answers, 1)
	if err != nil {
		return nil, nil, err
	}
	p.forgery = forgeries[0]

	// What the first answers leave missing is the number to spell.
	missing := p.forgery.challenge
	for i, pair := range answers {
		missing.Sub(&missing, new(secp256k1.Scalar).Mul(&weights[i], &pair[0].challenge))
	}
	number, choices := missing.Bytes(), make([]byte, rosRuns)
	for i, pair := range answers {
		bit := number[len(number)-1-i/8] >> (i % 8) & 1
		p.answers[i], choices[i] = pair[bit], '0'+bit
	}
	return p, &ROS{string(choices)}, nil
}
