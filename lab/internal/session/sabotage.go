package session

import "github.com/tutti/tutti/lab/internal/fault"

// Sabotage is harm to one signer's partial in a finished run.
type Sabotage struct {
	Run Run
	// Kind is "flip", for the partial's last bit, or "drop".
	Kind   string
	Signer int
}

// Replay aggregates the run again after the sabotage.
func Replay(sabotage Sabotage) (Outcome, error) {
	run := &sabotage.Run
	if err := fault.UnlessBetween("run", len(run.Signers), minSigners, maxSigners); err != nil {
		return Outcome{}, err
	}
	if err := fault.UnlessBetween("signer", sabotage.Signer, 0, len(run.Signers)-1); err != nil {
		return Outcome{}, err
	}
	partials := run.partials()
	switch sabotage.Kind {
	case "flip":
		partials[sabotage.Signer][31] ^= 1
	case "drop":
		partials[sabotage.Signer] = nil
	default:
		return Outcome{}, fault.In("kind", "A partial can be flipped or dropped.")
	}
	round, err := openRound(run)
	if err != nil {
		return Outcome{}, err
	}
	return round.aggregate(partials), nil
}
