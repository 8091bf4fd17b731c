package bridge

import (
	"errors"
	"runtime"
	"runtime/debug"
	"syscall/js"
)

// gcPercent lets the heap reach 16 MiB instead of 4, since WebAssembly collects
// on the thread that answers.
const gcPercent = 400

// Serve warms up, hands the methods to the worker's tuttiReady, and never returns.
func Serve(methods Methods, warmUp func(Methods)) {
	debug.SetGCPercent(gcPercent)
	warmUp(methods)
	runtime.GC()
	js.Global().Call("tuttiReady", js.FuncOf(func(_ js.Value, args []js.Value) any {
		if len(args) != 2 {
			return failure(errors.New("a call takes a method and its arguments"))
		}
		return methods.Call(args[0].String(), args[1].String())
	}))
	select {}
}
