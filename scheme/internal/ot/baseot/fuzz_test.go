package baseot

import (
	"errors"
	"slices"
	"testing"

	decred "github.com/decred/dcrd/dcrec/secp256k1/v4"
)

// expectVerdict compares err with an independent library's view of the message.
func expectVerdict(t *testing.T, message []byte, size int, err error) {
	if len(message) != size {
		expectOnly(t, "length", err, ErrLength)
		return
	}
	var want error
	for point := range slices.Chunk(message, pointSize) {
		if encodedPoint(point) == (encodedPoint{}) {
			want = ErrIdentity
			break
		}
		if _, err := decred.ParsePubKey(point); err != nil {
			want = ErrPoint
		}
	}
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func FuzzSenderMessage(f *testing.F) {
	_, honest := newSender(f, testContext, seeded(0))
	f.Add(honest)
	f.Add(honest[1:])
	f.Add(make([]byte, pointSize))
	f.Fuzz(func(t *testing.T, message []byte) {
		expectVerdict(t, message, SenderMessageSize, receiverRefusal(t, message))
	})
}

// The input patches an honest message, since no fuzzer finds 256 valid points.
func FuzzReceiverMessage(f *testing.F) {
	_, honest := newReceiver(f, testContext, seeded(1))
	f.Add(uint16(0), uint16(0), []byte{})
	f.Add(uint16(pointSize), uint16(pointSize), make([]byte, pointSize))
	f.Add(uint16(0), uint16(1), []byte{4})
	f.Add(uint16(5), uint16(1), []byte{})
	f.Fuzz(func(t *testing.T, offset, removed uint16, patch []byte) {
		start := int(offset) % len(honest)
		message := slices.Concat(honest[:start], patch, honest[min(start+int(removed), len(honest)):])
		expectVerdict(t, message, ReceiverMessageSize, senderRefusal(t, message))
	})
}
