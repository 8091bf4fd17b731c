package member

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/ceremony"
)

// confirmKey puts this member's confirmation in the outbox. It leaves only after
// commit has stored the share.
func (f *founding) confirmKey(k *keyRecord) {
	t := f.task
	t.post(t.channel, kindConfirmation, nil, k.epoch().confirmation())
	k.Sent, k.Used = slices.Clone(t.outbox), f.state.Used
	f.setKey(k)
}

func (f *founding) setKey(k *keyRecord) {
	f.state.Key = k
	if last := len(k.Sent) - 1; last >= 0 {
		f.confirmations[f.task.member.Identity()] = []confirmation{{k.epoch().confirmation(), k.Sent[last].Envelope}}
	}
}

func (f *founding) commit() error {
	t := f.task
	if f.state.Key == nil || t.holdsKey {
		return nil
	}
	if _, err := t.member.store(f.state.Key); err != nil {
		// The write may have got as far as the file, which a resume would then confirm.
		stored, _ := t.member.heldKey(&t.record)
		t.holdsKey = stored != nil
		return err
	}
	t.holdsKey = true
	return nil
}

func (f *founding) hearConfirmation(letter ceremony.Letter, envelope []byte) {
	if f.state.Roster == nil || f.state.Roster.party(letter.From) < 0 || len(letter.Body) != 32 {
		return
	}
	heard := f.confirmations[letter.From]
	known := slices.ContainsFunc(heard, func(c confirmation) bool { return bytes.Equal(c.digest, letter.Body) })
	right := f.state.Key != nil && bytes.Equal(letter.Body, f.state.Key.epoch().confirmation())
	if !known && (len(heard) < 2 || right) {
		f.confirmations[letter.From] = append(heard, confirmation{letter.Body, envelope})
	}
}

// tally sorts the members by what they have confirmed.
func (f *founding) tally() (certificate [][]byte, missing, differing []string) {
	want := f.state.Key.epoch().confirmation()
	for _, member := range f.members {
		heard := f.confirmations[member.Identity]
		switch i := slices.IndexFunc(heard, func(c confirmation) bool { return bytes.Equal(c.digest, want) }); {
		case i >= 0:
			certificate = append(certificate, heard[i].envelope)
		case len(heard) > 0:
			differing = append(differing, member.Name)
		default:
			missing = append(missing, member.Name)
		}
	}
	return certificate, missing, differing
}

func (f *founding) certify() (bool, error) {
	certificate, missing, differing := f.tally()
	if len(differing) > 0 {
		return false, failf(Refused, "%s confirmed another key or run than this member saw, which any one member can cause, so the key must not be used", listNames(differing))
	}
	if len(missing) > 0 {
		return false, nil
	}
	certified := f.state.Key.withCertificate(certificate)
	whole, err := f.task.member.store(certified)
	if err != nil {
		return false, err
	}
	f.state.Key = certified
	f.task.member.dropLinks(whole)
	f.task.outbox = append(f.task.outbox, whole.Successions...)
	f.task.member.dropOlderTasks(f.task)
	return true, nil
}

// dropOlderTasks removes the tasks of earlier tries. Whatever share they confirmed is in the key's record.
func (m *Member) dropOlderTasks(current *task) {
	tasks, _ := m.Tasks()
	for _, other := range tasks {
		if other.Key == current.record.Key && other.makesShares && other.State != Running {
			_ = m.withTask(other.ID, Options{}, func(t *task, _ *keyRecord) error { return t.close(nil) })
		}
	}
}
