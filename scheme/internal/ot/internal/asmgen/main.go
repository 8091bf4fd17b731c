// Command asmgen writes the amd64 assembly of the kernel package. It is a module
// of its own so that avo is no dependency of Tutti's users. Run it with
// go generate ./scheme/internal/ot/...
package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockSize = 16

func main() {
	ConstraintExpr("amd64,!purego")
	schedule()
	fourStreams()
	oneStream()
	innerProducts()
	transposeSquare()
	detectSHA()
	hashPair()
	Generate()
}

func routine(name, parameters string) { TEXT(name, NOSPLIT, "func("+parameters+")") }

// endRoutine leaves no secret in the vector registers.
func endRoutine() {
	VZEROALL()
	RET()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

func pointer(name string) Mem { return Mem{Base: argument(name)} }

func zero() reg.VecVirtual {
	x := XMM()
	VPXOR(x, x, x)
	return x
}

// broadcast fills a vector with copies of a 32-bit word.
func broadcast(word uint32) reg.VecVirtual {
	scalar, x := GP32(), XMM()
	MOVL(U32(word), scalar)
	VMOVD(scalar, x)
	VPBROADCASTD(x, x)
	return x
}

// whileAtLeast runs body and takes step from left, for as long as that fits.
func whileAtLeast(label string, left reg.Register, step int, body func()) {
	Label(label)
	CMPQ(left, U8(step))
	JLT(LabelRef(label + "Done"))
	body()
	SUBQ(U8(step), left)
	JMP(LabelRef(label))
	Label(label + "Done")
}
