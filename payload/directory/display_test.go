package directory

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/eth/abi/abitest"
	"github.com/tutti/tutti/payload/ethereum"
)

func TestADelegatecallIsNotDescribedAsACall(t *testing.T) {
	for operation, isDescribed := range []bool{true, false} {
		data := abitest.Execution(operation, dollar, 0, abitest.Call("transfer(address,uint256)", alice, 1))
		s := ownNames().Summarize(ethereum.Purpose, decode(t, transaction(1, stranger, hex.EncodeToString(data))))
		if strings.Contains(fmt.Sprint(s.Lines), "Send dollars") != isDescribed {
			t.Errorf("operation %d: %v", operation, s.Lines)
		}
	}
}
