package baseot

import "testing"

func BenchmarkSender(b *testing.B) {
	source := seeded(0)
	_, message := newReceiver(b, testContext, source)
	for b.Loop() {
		s, _ := newSender(b, testContext, source)
		senderKeys(b, s, message)
	}
}

func BenchmarkReceiver(b *testing.B) {
	source := seeded(0)
	_, message := newSender(b, testContext, source)
	for b.Loop() {
		r, _ := newReceiver(b, testContext, source)
		receiverKeys(b, r, message)
	}
}

// BenchmarkBothDirections is all the work of both parties for one link.
func BenchmarkBothDirections(b *testing.B) {
	source := seeded(0)
	for b.Loop() {
		for direction := range byte(2) {
			s, toReceiver := newSender(b, [32]byte{direction}, source)
			r, toSender := newReceiver(b, [32]byte{direction}, source)
			senderKeys(b, s, toSender)
			receiverKeys(b, r, toReceiver)
		}
	}
}
