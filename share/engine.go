package share

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
)

const (
	finishing = 4  // the step after the last round
	ended     = -1 // no step follows
)

// A machine takes a dealing through its rounds, once and in order, and erases
// each secret when no later round needs it.
type machine[P curve.Point[P, S], S curve.Scalar[S]] struct {
	dealing     dealing[P, S]
	next        int
	drawn       *drawn[S]
	commitments []commitment
	sent        [][]byte // the shares of round 2, which the caller may still be reading
	received    *received[P, S]
}

func (g group[P, S]) newEngine(s *setup) engine {
	return &machine[P, S]{dealing: dealing[P, S]{g, s}, next: 1}
}

// enter leaves the machine ended until the step succeeds.
func (m *machine[P, S]) enter(session ceremony.Session, step int, in []ceremony.Message) error {
	parties, next := len(m.dealing.roles), m.next
	m.next = ended
	if step != next || step < 1 || session.Self < 0 || session.Self >= parties || step > 1 && len(in) != parties {
		return errOutOfOrder
	}
	return nil
}

func (m *machine[P, S]) round(session ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	if err := m.enter(session, round, in); err != nil {
		return out, err
	}
	switch round {
	case 1:
		var c commitment
		m.drawn, c, err = m.dealing.commit(session)
		out.Broadcast = c[:]
	case 2:
		out, err = m.open(in)
	case 3:
		m.received, out.Broadcast, err = m.dealing.receive(session, m.drawn.nonce, m.commitments, in)
		m.eraseDrawn()
		for _, message := range in {
			clear(message.Direct)
		}
	default:
		err = errOutOfOrder
	}
	if err != nil {
		return ceremony.Outbox{}, err
	}
	m.next = round + 1
	return out, nil
}

func (m *machine[P, S]) open(in []ceremony.Message) (ceremony.Outbox, error) {
	err := m.dealing.blameEach(func(party int, _ Role) error {
		if len(in[party].Broadcast) != len(commitment{}) {
			return ceremony.ErrMalformed
		}
		m.commitments = append(m.commitments, commitment(in[party].Broadcast))
		return nil
	})
	if err != nil {
		return ceremony.Outbox{}, err
	}
	m.sent = m.dealing.distribute(m.drawn)
	clear(m.drawn.polynomial)
	m.drawn.polynomial = nil
	return ceremony.Outbox{Broadcast: m.drawn.opening, Direct: m.sent}, nil
}

func (m *machine[P, S]) finish(session ceremony.Session, in []ceremony.Message) (*Public, *Share, error) {
	if err := m.enter(session, finishing, in); err != nil {
		return nil, nil, err
	}
	if err := m.dealing.verify(session, m.received, in); err != nil {
		return nil, nil, err
	}
	public, holder := m.received.public, m.dealing.roles[session.Self].Holder
	if holder == None {
		return public, nil, nil
	}
	// The proof was made a round ago, perhaps in another process.
	secret := m.received.secret.Bytes()
	if err := m.dealing.checkSecret(public, holder, secret); err != nil {
		return nil, nil, err
	}
	return public, newShare(public, holder, secret), nil
}

func (m *machine[P, S]) eraseDrawn() {
	if m.drawn != nil {
		clear(m.drawn.polynomial)
		*m.drawn = drawn[S]{}
	}
	m.drawn, m.commitments = nil, nil
}

func (m *machine[P, S]) erase() {
	m.eraseDrawn()
	for _, share := range m.sent {
		clear(share)
	}
	if m.received != nil {
		*m.received = received[P, S]{}
	}
	m.next, m.sent, m.received = ended, nil, nil
}
