package forge

import (
	"io"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
)

// Request chooses an attack.
type Request struct {
	// Attack is "wagner" or "ros".
	Attack string
	// Bits is what Wagner's attack cuts the challenge to.
	Bits int
}

// Forgery is an attack on the single-nonce signer, with the victim's own record.
type Forgery struct {
	ChallengeBits int
	ForgedMessage string
	// Signed is nil if the search found no exact answer.
	Signed   *exhibit.Signed
	Verified bool
	Log      []LogEntry
	// Granted counts the logged runs that gave a valid signature of their own.
	Granted                          int
	MessageWasSigned, NonceWasReused bool
	Wagner                           *Wagner
	ROS                              *ROS
}

// AgainstSingleNonces runs an attack on a new victim.
func AgainstSingleNonces(rand io.Reader, request Request) (*Forgery, error) {
	a, honest, err := request.newAttacker(rand)
	if err != nil {
		return nil, err
	}
	victim := newSingleNonceVictim(rand, a.group, honest)
	a.victim = victim
	forgery := &Forgery{ChallengeBits: a.group.challengeBits, ForgedMessage: forgedMessage}
	var p *plan
	if p, forgery.Wagner, forgery.ROS, err = a.plan(); p == nil {
		return forgery, err
	}
	forged, granted, err := a.carryOut(p)
	if err != nil {
		return nil, err
	}
	forgery.Signed, forgery.Verified = &forged, a.group.countValid(forged) == 1
	forgery.Log, forgery.Granted = victim.log, a.group.countValid(granted...)
	forgery.MessageWasSigned, forgery.NonceWasReused = inspect(victim.log, forgedMessage)
	return forgery, nil
}

// newAttacker makes a group, and leaves it to the caller to make a victim of
// its honest member.
func (r Request) newAttacker(rand io.Reader) (a *attacker, honest member, err error) {
	bits := uncut
	if r.Attack == "wagner" {
		bits, err = r.Bits, fault.UnlessBetween("bits", r.Bits, minCutBits, maxCutBits)
	} else if r.Attack != "ros" {
		err = fault.In("attack", "The attack is either wagner or ros.")
	}
	if err != nil {
		return nil, honest, err
	}
	g, members, err := newGroup(rand, bits)
	return &attacker{rand: rand, group: g, share: members[attackerIndex].share}, members[victimIndex], err
}

// plan runs the search that fits the group's challenge. p is nil if it fails.
func (a *attacker) plan() (p *plan, wagner *Wagner, ros *ROS, err error) {
	if bits := a.group.challengeBits; bits == uncut {
		p, ros, err = a.planROS()
	} else {
		p, wagner, err = a.planWagner(wagnerListSize(bits))
	}
	return p, wagner, ros, err
}

// inspect looks in a log for the two things that would make a forgery no feat.
func inspect(log []LogEntry, message string) (messageWasSigned, nonceWasReused bool) {
	nonces := map[exhibit.Word]bool{}
	for _, entry := range log {
		messageWasSigned = messageWasSigned || entry.Message == message
		nonces[exhibit.Word(entry.Nonce[1:])] = true
	}
	return messageWasSigned, len(nonces) < len(log)
}
