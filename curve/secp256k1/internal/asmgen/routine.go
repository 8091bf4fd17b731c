package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// current describes the routine being written.
var current struct {
	varTime bool
	// detours write the code that follows the routine's return.
	detours []func()
}

// routine starts a function, which may branch on values only if its name starts
// with varTime. Its signature needs only the right names and sizes: the typed
// declaration is in the Go package, and go vet compares the two.
func routine(name, parameters string) {
	TEXT(name, NOSPLIT, "func("+parameters+")")
	current.varTime, current.detours = strings.HasPrefix(name, "varTime"), nil
}

// endRoutine returns from the current function.
func endRoutine() {
	RET()
	for _, write := range current.detours {
		write()
	}
}

// rareCarry emits code that changes nothing unless the carry flag is set, which
// it almost never is. A varTime routine jumps to that code only when it must.
func rareCarry(handle func()) {
	if !current.varTime {
		handle()
		return
	}
	detour, resume := fmt.Sprint("carry", len(current.detours)), fmt.Sprint("resume", len(current.detours))
	JCS(LabelRef(detour))
	Label(resume)
	current.detours = append(current.detours, func() {
		Label(detour)
		handle()
		JMP(LabelRef(resume))
	})
}

// pointer loads a pointer parameter and returns what it points to.
func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
