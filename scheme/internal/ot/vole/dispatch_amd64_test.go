//go:build !purego

package vole

import "testing"

func TestProcessorsWithoutTheInstructions(t *testing.T) {
	defer func(was bool) { useAssembly = was }(useAssembly)
	useAssembly = false
	TestFieldsAgreeWithMathBig(t)
}
