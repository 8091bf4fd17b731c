package baseot

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// A party is either role, ready to finish with an honest peer.
type party struct {
	finish, finishCopy func(message []byte) error
	erase              func()
	message            []byte
	// secret points to what must be erased.
	secret any
}

func bothRoles(t *testing.T) map[string]party {
	s, toReceiver := newSender(t, testContext, seeded(0))
	r, toSender := newReceiver(t, testContext, seeded(1))
	senderCopy, receiverCopy := *s, *r
	return map[string]party{
		"sender":   {finishSender(s), finishSender(&senderCopy), s.Erase, toSender, s.state.pointer.Load()},
		"receiver": {finishReceiver(r), finishReceiver(&receiverCopy), r.Erase, toReceiver, r.state.pointer.Load()},
	}
}

func finishSender(s *Sender) func([]byte) error {
	return func(message []byte) error { _, err := s.Finish(message); return err }
}

func finishReceiver(r *Receiver) func([]byte) error {
	return func(message []byte) error { _, _, err := r.Finish(message); return err }
}

func TestEveryEndingSpendsAndErases(t *testing.T) {
	for ending, end := range map[string]func(p party){
		"success": func(p party) { expectOnly(t, "honest message", p.finish(p.message), nil) },
		"refusal": func(p party) { expectOnly(t, "no message", p.finish(nil), ErrLength) },
		"Erase":   func(p party) { p.erase() },
	} {
		for role, p := range bothRoles(t) {
			name, secret := role+" after "+ending, reflect.ValueOf(p.secret).Elem()
			if secret.IsZero() {
				t.Fatal("there is nothing to erase")
			}
			if end(p); !secret.IsZero() {
				t.Errorf("%s: the secret remains", name)
			}
			expectOnly(t, name, p.finish(p.message), ErrSpent)
			expectOnly(t, "copy of "+name, p.finishCopy(p.message), ErrSpent)
			p.erase()
		}
	}
}

func TestNilAndZeroStatesAreSpent(t *testing.T) {
	for _, s := range []*Sender{nil, {}} {
		s.Erase()
		expectOnly(t, "sender", finishSender(s)(nil), ErrSpent)
	}
	for _, r := range []*Receiver{nil, {}} {
		r.Erase()
		expectOnly(t, "receiver", finishReceiver(r)(nil), ErrSpent)
	}
}

func TestCallersMayOverwriteTheirMessages(t *testing.T) {
	s, toReceiver := newSender(t, testContext, seeded(0))
	r, toSender := newReceiver(t, testContext, seeded(1))
	first, second := string(toReceiver), string(toSender)
	clear(toReceiver)
	clear(toSender)
	pairs := senderKeys(t, s, []byte(second))
	if choices, keys := receiverKeys(t, r, []byte(first)); keys[0] != pairs[0][choices[0]&1] {
		t.Error("a state shares memory with its message")
	}
}

func TestPrintingShowsNothingOfTheSecrets(t *testing.T) {
	s, _ := newSender(t, testContext, seeded(0))
	r, _ := newReceiver(t, testContext, seeded(1))
	// In unexported fields, fmt bypasses Format.
	nested := struct {
		s  Sender
		r  Receiver
		ps *Sender
		pr *Receiver
	}{*s, *r, s, r}
	printAll := func() (text string) {
		for verb := range strings.FieldsSeq("%v %+v %#v %s %x %d %q %p %w") {
			for _, value := range []any{s, *s, r, *r, nested, &nested} {
				text += fmt.Errorf(verb, value).Error()
			}
		}
		return text
	}
	before := printAll()
	erase(s.state.pointer.Load())
	erase(r.state.pointer.Load())
	if printAll() != before {
		t.Errorf("the output depends on the secrets: %s", before)
	}
	if got := fmt.Sprintf("%v %x", s, *r); got != "baseot.Sender(hidden) baseot.Receiver(hidden)" {
		t.Error(got)
	}
}
