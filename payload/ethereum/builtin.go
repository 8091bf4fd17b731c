package ethereum

import "github.com/tutti/tutti/payload/ethereum/internal/contracts"

// The overrides for what can take over or drain a Safe.
const (
	AllowDelegatecall = contracts.AllowDelegatecall
	AllowSafeChange   = contracts.AllowSafeChange // of its owners, threshold, modules, guard, fallback handler or code
	AllowSafeRefund   = contracts.AllowSafeRefund
)

// KnownFunctions returns those whose effects are decoded, among the functions with a
// name or a signature such as "transfer(address,uint256)". Their arguments have names.
func KnownFunctions(name string) []string { return contracts.Functions(name) }

// KnownTypes is like [KnownFunctions] for typed data. It takes a primary type's name or an encoded type.
func KnownTypes(name string) []string { return contracts.Types(name) }
