package share

import "fmt"

// Shifted returns the public data of the key plus tweak*G, such as a derived
// key. The tweak is a scalar; without one, Shifted returns p.
func (p *Public) Shifted(tweak []byte) (*Public, error) {
	switch {
	case p.missing():
		return nil, errNoShare
	case len(tweak) == 0:
		return p, nil
	}
	return p.group.shiftPublic(p, tweak)
}

// Shifted returns this holder's share of the key plus tweak*G. It is for
// signing: it is not combined, dealt, refreshed or reshared, even after it is
// stored and parsed. Guard it like s, which follows from it and the tweak.
// Without a tweak, Shifted returns s.
func (s *Share) Shifted(tweak []byte) (*Share, error) {
	switch {
	case s.missing():
		return nil, errNoShare
	case len(tweak) == 0:
		return s, nil
	}
	public, err := s.public.Shifted(tweak)
	if err != nil {
		return nil, err
	}
	secret, err := public.group.shiftSecret(s, tweak)
	if err != nil {
		return nil, err
	}
	return newShare(public, s.index, secret), nil
}

// shiftPublic raises the constant term, and so every share, by the tweak.
func (g group[P, S]) shiftPublic(p *Public, tweak []byte) (*Public, error) {
	k, err := g.ParseScalar(tweak)
	if err != nil {
		return nil, fmt.Errorf("tweak: %w", err)
	}
	old, offset := g.tableOf(p), g.BaseMul(k)
	t := Table[P, S]{Key: old.Key.Add(offset), Positions: old.Positions}
	for _, point := range old.Shares {
		t.Shares = append(t.Shares, point.Add(offset))
	}
	shifted, err := g.publish(t, p.Threshold(), p.ChainCode(), p.Epoch())
	if err != nil {
		return nil, err
	}
	shifted.record.Shifted = true
	return shifted, nil
}

func (g group[P, S]) shiftSecret(s *Share, tweak []byte) ([]byte, error) {
	terms, err := g.parseScalars([][]byte{s.secret(), tweak})
	if err != nil {
		return nil, err
	}
	defer clear(terms)
	return terms[0].Add(terms[1]).Bytes(), nil
}
