package bridge

import (
	"errors"
	"syscall/js"
)

// Serve hands the methods to the worker's tuttiReady, and never returns.
func Serve(methods Methods) {
	js.Global().Call("tuttiReady", js.FuncOf(func(_ js.Value, args []js.Value) any {
		if len(args) != 2 {
			return failure(errors.New("a call takes a method and its arguments"))
		}
		return methods.Call(args[0].String(), args[1].String())
	}))
	select {}
}
