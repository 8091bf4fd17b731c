package lesson1

import "github.com/tutti/tutti/lab/internal/bridge"

// WarmUp builds the curve's tables, and gets the browser to compile and then
// optimise the hot code, ahead of the first click. It keeps no result.
func WarmUp(methods bridge.Methods) {
	for range 4 {
		methods.Call("session.run", `{"size":3}`)
	}
}
