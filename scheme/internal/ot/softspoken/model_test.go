package softspoken

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/base/transcript"
)

// The model is the protocol in math/big and crypto/aes. It shares no arithmetic
// and no constant with the package, and its receiver can cheat. A string of
// bits is an integer, which also stands for a polynomial over GF(2).

func fromBytes(b []byte) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	return new(big.Int).SetBytes(b)
}

func toBytes(size int, values ...*big.Int) (all []byte) {
	for _, x := range values {
		b := x.FillBytes(make([]byte, size))
		slices.Reverse(b)
		all = append(all, b...)
	}
	return all
}

func xor(a, b *big.Int) *big.Int { return new(big.Int).Xor(a, b) }

func fieldProduct(a, b *big.Int) *big.Int {
	modulus, product := new(big.Int).SetBit(big.NewInt(1<<7|1<<2|1<<1|1), 128, 1), new(big.Int)
	for i := 127; i >= 0; i-- {
		if product.Lsh(product, 1).Bit(128) == 1 {
			product.Xor(product, modulus)
		}
		if b.Bit(i) == 1 {
			product.Xor(product, a)
		}
	}
	return product
}

func modelColumn(context [32]byte, i int, seed [32]byte) *big.Int {
	salt := transcript.Sum("tutti/softspoken/column", context[:])
	key := sha256.Sum256(slices.Concat(salt[:], []byte{byte(i)}, seed[:]))
	stream := make([]byte, (512+128)/8)
	cipher.NewCTR(must(aes.NewCipher(key[:])), make([]byte, aes.BlockSize)).XORKeyStream(stream, stream)
	return fromBytes(stream)
}

func modelChallenge(context [32]byte, corrections []byte) [32]byte {
	return transcript.Sum("tutti/softspoken/challenge", context[:], corrections)
}

func modelWeight(chi [32]byte, block int) *big.Int {
	sum := transcript.Sum("tutti/softspoken/weight", chi[:], transcript.Int(block))
	return fromBytes(sum[:16])
}

func universalHash(chi [32]byte, column *big.Int) *big.Int {
	sum, blocks := new(big.Int).Rsh(column, 512), toBytes(80, column)
	for j := range 4 {
		sum.Xor(sum, fieldProduct(fromBytes(blocks[16*j:][:16]), modelWeight(chi, j)))
	}
	return sum
}

func modelExchange(chi [32]byte, responses []byte) [32]byte {
	return transcript.Sum("tutti/softspoken/transcript", chi[:], responses)
}

func modelKeys(exchange [32]byte, matrix []*big.Int, offset *big.Int) (keys [512][32]byte) {
	salt := transcript.Sum("tutti/softspoken/row", exchange[:])
	for j := range keys {
		row := new(big.Int)
		for i, column := range matrix {
			row.SetBit(row, i, column.Bit(j))
		}
		keys[j] = sha256.Sum256(slices.Concat(salt[:], []byte{byte(j >> 8), byte(j)}, toBytes(16, xor(row, offset))))
	}
	return keys
}

// A cheat departs from the protocol. The zero value does not.
type cheat struct {
	offsets map[int]*big.Int // added to the choice bits in a column
	guess   uint             // what the responses take those columns' bits of Delta to be
}

func modelReceive(d *dealing, how cheat) (*Received, []byte) {
	x := fromBytes(d.choices)
	var pads []*big.Int
	var corrections []byte
	for i, seeds := range d.both {
		pads = append(pads, modelColumn(d.context, i, seeds[0]))
		u := xor(xor(pads[i], modelColumn(d.context, i, seeds[1])), x)
		if offset := how.offsets[i]; offset != nil {
			u = xor(u, offset)
		}
		corrections = append(corrections, toBytes(80, u)...)
	}
	chi := modelChallenge(d.context, corrections)
	responses := toBytes(16, universalHash(chi, x))
	for i, pad := range pads {
		if offset := how.offsets[i]; offset != nil && how.guess == 1 {
			pad = xor(pad, offset)
		}
		responses = append(responses, toBytes(16, universalHash(chi, pad))...)
	}
	exchange := modelExchange(chi, responses)
	return &Received{exchange, [64]byte(d.choices), modelKeys(exchange, pads, new(big.Int))}, append(corrections, responses...)
}

// modelSend returns nil if the check fails.
func modelSend(d *dealing, message []byte) *Sent {
	corrections, responses := message[:128*80], message[128*80:]
	chi, delta := modelChallenge(d.context, corrections), fromBytes(d.chosen.Delta[:])
	var matrix []*big.Int
	for i, seed := range d.chosen.Keys {
		q, want := modelColumn(d.context, i, seed), fromBytes(responses[16+16*i:][:16])
		if delta.Bit(i) == 1 {
			q, want = xor(q, fromBytes(corrections[80*i:][:80])), xor(want, fromBytes(responses[:16]))
		}
		if universalHash(chi, q).Cmp(want) != 0 {
			return nil
		}
		matrix = append(matrix, q)
	}
	exchange := modelExchange(chi, responses)
	return &Sent{exchange, [2][512][32]byte{modelKeys(exchange, matrix, new(big.Int)), modelKeys(exchange, matrix, delta)}}
}
