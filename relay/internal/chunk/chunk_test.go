package chunk

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"testing"
)

func frames(message []byte, frameSize int) (all [][]byte) {
	for _, c := range Split(message, frameSize, frameSize, Hash{}) {
		all = append(all, c.Frame())
	}
	return all
}

func TestForgedAndRepeatedChunksBlockNothing(t *testing.T) {
	t.Parallel()
	message := []byte(rand.Text())
	var a Assembler
	arrived := 0
	add := func(frame []byte) {
		if got, complete := a.Add(frame); complete && bytes.Equal(got, message) {
			arrived++
		} else if complete && frame[0] != Whole {
			t.Fatalf("a forgery completed %q", got)
		}
	}
	for _, frame := range frames(message, headerSize+7) {
		for bit := range 8 * len(frame) {
			forged := bytes.Clone(frame)
			forged[bit/8] ^= 1 << (bit % 8)
			add(forged)
		}
		add(frame)
		add(frame)
	}
	if arrived != 1 {
		t.Fatalf("the message arrived %d times", arrived)
	}
}

func TestMissingChunkLosesOnlyItsMessage(t *testing.T) {
	t.Parallel()
	var a Assembler
	all := frames([]byte("abc"), headerSize+1)
	for i, frame := range append([][]byte{all[0], all[2]}, frames([]byte("xyz"), headerSize+1)...) {
		if got, complete := a.Add(frame); complete != (i == 4) || complete && string(got) != "xyz" {
			t.Fatalf("frame %d: %q, %v", i, got, complete)
		}
	}
}

func TestUnfinishedMessagesStayWithinTheBudget(t *testing.T) {
	t.Parallel()
	const frameSize = 1 << 20
	var a Assembler
	start := frames(make([]byte, 3*frameSize), frameSize)[0]
	for i := range uint32(budget/frameSize/2 + 10) {
		binary.BigEndian.PutUint32(start[headerSize:], i)
		a.Add(start)
	}
	size := 0
	for _, message := range a.waiting.Values() {
		size += cap(message)
	}
	if size > budget || size < budget/2 {
		t.Fatalf("buffers %d bytes", size)
	}
	all := frames([]byte("ab"), headerSize+1)
	a.Add(all[0])
	if got, _ := a.Add(all[1]); string(got) != "ab" {
		t.Fatalf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, frame := range append(frames([]byte("abc"), headerSize+1), frames([]byte("abc"), 100)[0], nil, []byte{Whole}) {
		f.Add(frame)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if c, ok := Parse(frame); ok && !bytes.Equal(c.Frame(), frame) {
			t.Fatal("a second encoding")
		}
		var a Assembler
		if message, _ := a.Add(frame); len(message) > len(frame) || a.size > 2*len(frame)+bookkeeping {
			t.Fatalf("%d bytes cost %d", len(frame), len(message)+a.size)
		}
	})
}
