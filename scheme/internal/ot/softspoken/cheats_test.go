package softspoken

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"testing"
)

func rowsAt(rows ...int) *big.Int {
	x := new(big.Int)
	for _, j := range rows {
		x.SetBit(x, j, 1)
	}
	return x
}

func TestOtherLengthsAreRefused(t *testing.T) {
	d := deal(1)
	honest := d.honest()
	narrow := bytes.Clone(honest[:matrixSize])
	for response := range slices.Chunk(honest[matrixSize:], 16) {
		narrow = append(narrow, response[:10]...)
	}
	for what, message := range map[string][]byte{
		"empty": nil, "short": honest[:MessageSize-1], "long": append(d.honest(), 0),
		"no responses": honest[:matrixSize], "responses of 80 bits": narrow,
	} {
		d.refuses(t, what, message, ErrLength)
	}
}

func TestOtherChoicesInOneColumnPassOnlyByGuessingDelta(t *testing.T) {
	d := deal(1)
	// The last two cancel if blocks share a weight, or one has the mask's.
	offsets := []*big.Int{rowsAt(0), rowsAt(255), rowsAt(256), rowsAt(511), rowsAt(512), rowsAt(639), rowsAt(5, 133), rowsAt(389, 517)}
	for n, offset := range offsets {
		column := probedColumns[n]
		for guess := range byte(2) {
			_, message := modelReceive(d, cheat{map[int]*big.Int{column: offset}, uint(guess)})
			d.choose(column, guess)
			d.accepts(t, message)
			d.choose(column, 1-guess)
			d.refuses(t, fmt.Sprintf("column %d, guess %d", column, guess), message, ErrInconsistent)
		}
	}
}

func TestErrorsInTwoColumnsDoNotCancel(t *testing.T) {
	d := deal(1)
	d.choose(3, 1)
	d.choose(4, 1)
	_, message := modelReceive(d, cheat{offsets: map[int]*big.Int{3: rowsAt(9), 4: rowsAt(9)}})
	d.refuses(t, "equal offsets", message, ErrInconsistent)
}

// This would make row j tell bit j of Delta, for every j.
func TestOtherChoicesInEveryColumnAreRefused(t *testing.T) {
	d, diagonal := deal(1), map[int]*big.Int{}
	for i := range columns {
		diagonal[i] = rowsAt(i)
	}
	for guess := range uint(2) {
		_, message := modelReceive(d, cheat{diagonal, guess})
		d.refuses(t, "diagonal", message, ErrInconsistent)
	}
}

func TestAlteredResponsesAreRefused(t *testing.T) {
	d := deal(1)
	honest := d.honest()
	for i := range 128 {
		d.refuses(t, fmt.Sprint("choices, bit ", i), flipped(honest, 8*matrixSize+i), ErrInconsistent)
		d.refuses(t, fmt.Sprint("column and bit ", i), flipped(honest, 8*matrixSize+128*(1+i)+i), ErrInconsistent)
	}
}

// The change adds one to the first block and that block's weight to the mask. The
// old challenge hashes it to zero, so only a new challenge can expose it.
func TestAColumnChangedAfterTheChallengeIsRefused(t *testing.T) {
	d := deal(1)
	honest := d.honest()
	weights := newChallenge(d.context, honest[:matrixSize]).weights()
	invisible := xor(rowsAt(0), new(big.Int).Lsh(fromBytes(weights[0][:]), 512))
	for i := range columns {
		message := bytes.Clone(honest)
		column := message[i*columnSize:][:columnSize]
		copy(column, toBytes(columnSize, xor(fromBytes(column), invisible)))
		d.refuses(t, fmt.Sprint("column ", i), message, ErrInconsistent)
	}
}

// With a Delta of zero the sender adds no column, and only hashes them.
func TestTheChallengeCoversEveryRow(t *testing.T) {
	d := deal(1)
	d.chooseEverywhere(0)
	honest := d.honest()
	for _, i := range probedColumns {
		for _, j := range []int{0, 511, 512, 639} {
			d.refuses(t, fmt.Sprintf("column %d, row %d", i, j), flipped(honest, 8*i*columnSize+j), ErrInconsistent)
		}
	}
}

// A Delta of zero accepts any response for the choice bits, and leaves the rows
// as they were.
func TestKeysAndTranscriptCoverTheResponses(t *testing.T) {
	d := deal(1)
	d.chooseEverywhere(0)
	before, after := d.accepts(t, d.honest()), d.accepts(t, flipped(d.honest(), 8*matrixSize))
	if before.Transcript == after.Transcript {
		t.Error("the transcript stayed")
	}
	expectDistinctKeys(t, &Sent{Keys: [2][Count][32]byte{before.Keys[0], after.Keys[0]}})
}

func TestAReplayedMessageIsRefused(t *testing.T) {
	d := deal(1)
	message := d.honest()
	for at := range d.context {
		d.context[at] ^= 1
		d.refuses(t, fmt.Sprint("context, byte ", at), message, ErrInconsistent)
		d.context[at] ^= 1
	}
}

func TestAnotherSeedIsRefused(t *testing.T) {
	for _, i := range probedColumns {
		d := deal(1)
		d.chosen.Keys[i][31] ^= 1
		d.refuses(t, fmt.Sprint("column ", i), d.honest(), ErrInconsistent)
	}
}

// The input is laid over an honest message, which is too long to mutate well.
func FuzzSend(f *testing.F) {
	f.Add(uint16(0), []byte{}, uint16(MessageSize))
	f.Add(uint16(columnSize), bytes.Repeat([]byte{0xff}, 8), uint16(MessageSize))
	f.Add(uint16(matrixSize), []byte{1, 2, 3}, uint16(MessageSize))
	f.Add(uint16(0), []byte{}, uint16(matrixSize))
	d := deal(1)
	honest := d.honest()
	f.Fuzz(func(t *testing.T, at uint16, patch []byte, length uint16) {
		buffer := make([]byte, 1<<16)
		copy(buffer, honest)
		copy(buffer[at:], patch)
		message := buffer[:length]
		var want error
		if len(message) != len(honest) {
			want = ErrLength
		} else if !bytes.Equal(message, honest) {
			want = ErrInconsistent
		}
		if sent, err := Send(&d.chosen, d.context, message); !errors.Is(err, want) || (sent == nil) != (want != nil) {
			t.Errorf("got %v and %v, want %v", sent, err, want)
		}
	})
}
