package rogue

import (
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
)

const maxTurns = 256

// Chase is a search for a key that brings the weighted sum to Target.
type Chase struct {
	HonestKeys   []musig2.PublicKey
	Target, From exhibit.Point
	Turns        int
}

// Turn is one announced key, and what KeyAgg made of it.
type Turn struct {
	Announced exhibit.Point
	ListHash  exhibit.Word
	// Coefficients ends with the attacker's.
	Coefficients []exhibit.Word
	GroupKey     exhibit.Located
	// Wanted would reach the target if the coefficients stood still.
	Wanted  exhibit.Point
	Arrived bool
}

// Iterate announces chase.From, and then each turn's wanted key.
func Iterate(chase Chase) ([]Turn, error) {
	if err := fault.UnlessBetween("turns", chase.Turns, 1, maxTurns); err != nil {
		return nil, err
	}
	honest, err := decodeHonest(chase.HonestKeys)
	if err != nil {
		return nil, err
	}
	target, err := exhibit.Decode("target", chase.Target)
	if err != nil {
		return nil, err
	}
	announced, err := exhibit.Decode("from", chase.From)
	if err != nil {
		return nil, err
	}
	attacker := len(honest)
	turns := make([]Turn, chase.Turns)
	for i := range turns {
		record, err := aggregate(append(honest, announced))
		if err != nil {
			return nil, err
		}
		turn := &turns[i]
		turn.Announced, turn.ListHash = announced.Compressed(), record.Word("keyagg/list-hash", observe.Group)
		for member := range attacker + 1 {
			turn.Coefficients = append(turn.Coefficients, record.Word("keyagg/coefficient", member))
		}
		turn.GroupKey = exhibit.Locate(record.Affine("keyagg/key", observe.Group))
		turn.Arrived = turn.GroupKey.Point == chase.Target

		// a·wanted + the honest terms = target
		a := record.Scalar("keyagg/coefficient", attacker)
		announced = exhibit.Times(*a.Invert(&a), exhibit.Minus(target, exhibit.Sum(record.Terms(attacker)...)))
		turn.Wanted = announced.Compressed()
	}
	return turns, nil
}
