package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	rounds       = 14
	scheduleSize = (rounds + 1) * blockSize
	keysAtOnce   = 4
)

// schedule expands four AES-256 keys side by side. On four equal columns
// AESENCLAST is SubWord plus a constant, and faster than AESKEYGENASSIST.
func schedule() {
	routine("scheduleAESNI", "schedules, keys *byte")
	schedules, keys := pointer("schedules"), pointer("keys")
	var latest [keysAtOnce][2]reg.VecVirtual
	for round := range 2 {
		for k := range latest {
			latest[k][round] = XMM()
			VMOVDQU(keys.Offset((2*k+round)*blockSize), latest[k][round])
			VMOVDQU(latest[k][round], schedules.Offset(k*scheduleSize+round*blockSize))
		}
	}
	rotatedLastWord, constant, none := broadcast(0x0c0f0e0d), broadcast(1), zero()
	for round := 2; round <= rounds; round++ {
		for k := range latest {
			key, previous := latest[k][round%2], latest[k][1-round%2]
			word, shifted := XMM(), XMM()
			if round%2 == 0 {
				VPSHUFB(rotatedLastWord, previous, word)
				VAESENCLAST(constant, word, word)
			} else {
				VPSHUFD(U8(0xff), previous, word)
				VAESENCLAST(none, word, word)
			}
			for _, distance := range []U8{4, 8} {
				VPSLLDQ(distance, key, shifted)
				VPXOR(shifted, key, key)
			}
			VPXOR(word, key, key)
			VMOVDQU(key, schedules.Offset(k*scheduleSize+round*blockSize))
		}
		if round%2 == 1 {
			VPADDD(constant, constant, constant)
		}
	}
	endRoutine()
}

func fourStreams() { streams("fourStreamsAESNI", keysAtOnce, 2) }

func oneStream() { streams("oneStreamAESNI", 1, 8) }

// streams writes consecutive counter streams, with width blocks of each in
// flight until fewer are left.
func streams(name string, keys, width int) {
	routine(name, "dst, schedules *byte, blocks int")
	schedules, left := pointer("schedules"), argument("blocks")
	outputs := []Mem{pointer("dst")}
	for k := 1; k < keys; k++ {
		next := GP64()
		IMUL3Q(U8(blockSize), left, next)
		ADDQ(outputs[k-1].Base, next)
		outputs = append(outputs, Mem{Base: next})
	}
	counter := GP64()
	XORQ(counter, counter)
	for _, step := range []int{width, 1} {
		whileAtLeast(fmt.Sprint("by", step), left, step, func() { encrypt(outputs, schedules, counter, step) })
	}
	endRoutine()
}

// encrypt appends the next width blocks to each output.
func encrypt(outputs []Mem, schedules Mem, counter reg.Register, width int) {
	states := make([][]reg.VecVirtual, len(outputs))
	for range width {
		block := nextCounterBlock(counter)
		for k := range states {
			state := XMM()
			VPXOR(schedules.Offset(k*scheduleSize), block, state)
			states[k] = append(states[k], state)
		}
	}
	for round := 1; round <= rounds; round++ {
		for k := range states {
			key := XMM()
			VMOVDQU(schedules.Offset(k*scheduleSize+round*blockSize), key)
			for _, state := range states[k] {
				if round < rounds {
					VAESENC(key, state, state)
				} else {
					VAESENCLAST(key, state, state)
				}
			}
		}
	}
	for k, output := range outputs {
		for i, state := range states[k] {
			VMOVDQU(state, output.Offset(i*blockSize))
		}
		ADDQ(U32(width*blockSize), output.Base)
	}
}

func nextCounterBlock(counter reg.Register) reg.VecVirtual {
	bigEndian, block := GP64(), XMM()
	MOVQ(counter, bigEndian)
	BSWAPQ(bigEndian)
	VMOVQ(bigEndian, block)
	VPSLLDQ(U8(8), block, block)
	INCQ(counter)
	return block
}
