package miniscript

import (
	"fmt"
	"strings"
)

// properties has a bit for each letter of BIP-379's type system.
type properties uint16

const (
	base properties = 1 << iota
	verify
	key
	wrapped
	zeroArg
	oneArg
	nonzero
	dissatisfiable
	unit
	signed
	forced
	expressive

	letters    = "BVKWzondusfe"
	basicTypes = base | verify | key | wrapped
)

func (p properties) String() string {
	var text strings.Builder
	for i := range len(letters) {
		if p.all(1 << i) {
			text.WriteByte(letters[i])
		}
	}
	return text.String()
}

func (p properties) all(wanted properties) bool { return p&wanted == wanted }

func (p properties) when(condition bool) properties {
	if condition {
		return p
	}
	return 0
}

// operands returns the properties of the first three subexpressions.
func (n *node) operands() (x, y, z properties) {
	var found [3]properties
	for i := range min(len(n.subs), len(found)) {
		found[i] = n.subs[i].has
	}
	return found[0], found[1], found[2]
}

const condition = base | dissatisfiable | unit

// requirements has 0 for an argument that may be B, K or V, and must agree with any other such.
var requirements = map[fragment][]properties{
	andOr: {condition, 0, 0}, andV: {verify, 0}, andB: {base, wrapped},
	orB: {base | dissatisfiable, wrapped | dissatisfiable}, orC: {condition, verify}, orD: {condition, base}, orI: {0, 0},
	thresh: {condition, wrapped | dissatisfiable | unit},
	wrapA:  {base}, wrapS: {base | oneArg}, wrapC: {key}, wrapD: {verify | zeroArg}, wrapV: {base}, wrapJ: {base | nonzero}, wrapN: {base},
}

var remedies = map[[2]properties]string{
	{base, verify}: "; v: before it makes it so", {base, wrapped}: "; a: or s: before it makes it so", {key, base}: "; c: before it makes it so",
}

func (n *node) checkArguments() error {
	required, agreed := requirements[n.fragment], properties(0)
	for i, sub := range n.subs {
		wanted, basic := required[min(i, len(required)-1)], sub.has&basicTypes
		switch {
		case !sub.has.all(wanted):
			return fmt.Errorf("argument %d of %v must have BIP-379's type %v, and has %v%s",
				i+1, n.fragment, wanted, sub.has&(signed-1), remedies[[2]properties{basic, wanted & basicTypes}])
		case wanted != 0:
		case basic == wrapped:
			return fmt.Errorf("argument %d of %v cannot be wrapped in a: or s:, which give it the type W", i+1, n.fragment)
		case agreed != 0 && agreed != basic:
			return fmt.Errorf("the branches of %v must have one type, and have %v and %v", n.fragment, agreed, basic)
		default:
			agreed = basic
		}
	}
	return nil
}

// correctness is BIP-379's first table of types.
func (n *node) correctness(c Context) properties {
	x, y, z := n.operands()
	// These are the inputs of two expressions that both run, and of two where the second may not.
	inTurn := x&y&zeroArg | oneArg.when(x.all(zeroArg) && y.all(oneArg) || x.all(oneArg) && y.all(zeroArg))
	perhaps := (x & (zeroArg | oneArg)).when(y.all(zeroArg))
	top := x&nonzero | (y & nonzero).when(x.all(zeroArg))
	switch n.fragment {
	case never:
		return condition | zeroArg
	case always:
		return base | zeroArg | unit
	case pkK:
		return key | oneArg | nonzero | dissatisfiable | unit
	case pkH:
		return key | nonzero | dissatisfiable | unit
	case older, after:
		return base | zeroArg
	case multi:
		return condition | nonzero
	case multiA:
		return condition
	case andOr:
		branches := y & z
		return branches&(basicTypes|unit) | z&dissatisfiable | x&branches&zeroArg |
			oneArg.when(x.all(zeroArg) && branches.all(oneArg) || x.all(oneArg) && branches.all(zeroArg))
	case andV:
		return y&(basicTypes|unit) | inTurn | top
	case andB:
		return base | unit | inTurn | top | x&y&dissatisfiable
	case orB:
		return condition | inTurn
	case orC:
		return verify | perhaps
	case orD:
		return base | perhaps | y&(dissatisfiable|unit)
	case orI:
		return x&y&(basicTypes|unit) | (x|y)&dissatisfiable | oneArg.when((x & y).all(zeroArg))
	case thresh:
		taking := n.lacking(zeroArg)
		return condition | zeroArg.when(taking == 0) | oneArg.when(taking == 1 && n.lacking(oneArg) == len(n.subs)-1)
	case wrapA, wrapS:
		return wrapped | x&(dissatisfiable|unit)
	case wrapC:
		return base | unit | x&(oneArg|nonzero|dissatisfiable)
	case wrapD:
		return base | oneArg | nonzero | dissatisfiable | unit.when(c == Tapscript)
	case wrapV:
		return verify | x&(zeroArg|oneArg|nonzero)
	case wrapJ:
		return base | nonzero | dissatisfiable | x&(oneArg|unit)
	case wrapN:
		return base | unit | x&(zeroArg|oneArg|nonzero|dissatisfiable)
	default: // a hash
		return condition | oneArg | nonzero
	}
}

// lacking counts the subexpressions without a property.
func (n *node) lacking(p properties) (count int) {
	for _, sub := range n.subs {
		if !sub.has.all(p) {
			count++
		}
	}
	return count
}
