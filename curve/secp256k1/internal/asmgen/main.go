// Command asmgen writes the amd64 assembly of the field and group packages. It
// is a module of its own so that avo is no dependency of Tutti's users. Run it
// with go generate ./curve/...
package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func main() {
	routines := flag.String("routines", "", "which package's routines to write: field or group")
	flag.Parse()

	ConstraintExpr("amd64,!purego,!limb29")
	switch *routines {
	case "field":
		fieldMul()
		fieldSquare()
		fieldSquareTimes()
		fieldSquareEachTimes()
	case "group":
		double()
		addMixed()
		addCoZ()
		scale()
		lookup()
		gatherChords()
		finishSums()
	default:
		log.Fatalf("unknown -routines %q", *routines)
	}
	Generate()
}

// routine starts a function. Its signature needs only the right names and sizes:
// the typed declaration is in the Go package, and go vet compares the two.
func routine(name, parameters string) { TEXT(name, NOSPLIT, "func("+parameters+")") }

// pointer loads a pointer parameter and returns what it points to.
func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
