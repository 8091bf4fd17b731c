package data

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth/abi"
)

// A Call is what paths lead into.
type Call struct {
	Arguments abi.Value
	// These make up the container. Any may be unknown.
	From, To, Value, ChainID Value
}

// A Place says, for each loop of a path in turn, which element is meant.
type Place []Turn

// A Turn is one of the Count elements that a loop goes through.
type Turn struct{ Index, Count int }

// Places lists every way to go on from outer through the further loops of a path.
// It calls spend at each turn, even one that leads to nothing, and stops at its error.
func (c *Call) Places(p Path, outer Place, spend func(steps int) error) ([]Place, error) {
	if err := spend(1); err != nil {
		return nil, err
	}
	if len(outer) >= p.Loops() {
		return []Place{outer}, nil
	}
	_, count, err := c.walk(p, outer)
	if err != nil {
		return nil, err
	}
	var places []Place
	for i := range count {
		inner, err := c.Places(p, append(slices.Clip(outer), Turn{i, count}), spend)
		if err != nil {
			return nil, err
		}
		places = append(places, inner...)
	}
	return places, nil
}

// At returns a path's value at a place. The place may be another path's, whose arrays must then be as long.
func (c *Call) At(p Path, place Place) (Value, error) {
	if len(place) < p.Loops() {
		return Value{}, errors.New("a path leads to several values where one is needed")
	}
	v, _, err := c.walk(p, place)
	return Of(v), err
}

// walk stops at the first loop for which place has no turn, and returns how many it needs.
func (c *Call) walk(p Path, place Place) (v abi.Value, turns int, err error) {
	if v = c.Arguments; p.inContainer {
		v = abi.Value{Type: containerType, Items: []abi.Value{c.From.abi, c.To.abi, c.Value.abi, c.ChainID.abi}}
	}
	for _, s := range p.steps {
		count := len(v.Items)
		switch s.kind {
		case member:
			v = v.Items[s.from]
		case length:
			v = Number(big.NewInt(int64(count))).abi
		case element:
			i := fromStart(s.from, count)
			if i < 0 || i >= count {
				return v, 0, fmt.Errorf("an array of %d has no element %d", count, s.from)
			}
			v = v.Items[i]
		case loop:
			from := max(fromStart(s.from, count), 0)
			if turns = max(min(fromStart(s.to, count), count)-from, 0); len(place) == 0 {
				return v, turns, nil
			}
			if place[0].Count != turns {
				return v, 0, fmt.Errorf("arrays that belong together have %d and %d elements", place[0].Count, turns)
			}
			v, place = v.Items[from+place[0].Index], place[1:]
		case byteSlice:
			if v, err = slice(v, s); err != nil {
				return v, 0, err
			}
		}
	}
	return v, 0, nil
}

// slice never settles for fewer bytes, which would read as another number.
func slice(v abi.Value, s step) (abi.Value, error) {
	if v.Type == nil {
		return v, ErrUnknown
	}
	raw := content(v)
	from, to := fromStart(s.from, len(raw)), fromStart(s.to, len(raw))
	if from < 0 || from > to || to > len(raw) {
		return v, fmt.Errorf("a value of %d bytes is too short for its slice", len(raw))
	}
	if v.Type.Kind == abi.String {
		return abi.Value{Type: stringType, Bytes: raw[from:to]}, nil
	}
	return abi.Value{Type: bytesType, Bytes: raw[from:to]}, nil
}

func fromStart(index, count int) int {
	switch {
	case index == toEnd:
		return count
	case index < 0:
		return count + index
	}
	return index
}
