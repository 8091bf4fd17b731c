// Package schemes is all that a home and its drivers know about signing protocols.
// Each scheme has a row in this file's table, and an adapter in a file of its own.
package schemes

import (
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/base/prose"
	"github.com/tutti/tutti/scheme/cggmp"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/scheme/lindell"
)

// MaxPrimes is the most safe primes that any holder needs for one set of shares.
const MaxPrimes = cggmp.PrimesPerHolder

// table lists the defaults first.
var table = slices.Concat(
	[]*Scheme{{Name: "musig2", Curve: curve.Secp256k1, Aggregates: true, Detaches: true, Suite: frost.BIP340}},
	onFROSTSuites(Scheme{Detaches: true, newSigner: newFROSTSigner}),
	onECDSACurves(Scheme{Name: "dkls23", bytesPerPeer: 50_000, newSigner: newDKLsSigner}),
	onECDSACurves(Scheme{
		Name: "cggmp24", Detaches: true, Presigns: true, bytesPerPeer: 16_000, slowToBlame: true,
		newSigner: newCGGMPSigner, newSetup: newCGGMPSetup, primes: func(int) int { return cggmp.PrimesPerHolder },
	}),
	onECDSACurves(Scheme{
		Name: "lindell17", TwoParty: true, Detaches: true, bytesPerPeer: 8_000,
		newSigner: newLindellSigner, newSetup: newLindellSetup, primes: lindell.PrimesFor,
	}),
)

func onFROSTSuites(row Scheme) (rows []*Scheme) {
	for _, suite := range frost.Suites() {
		row.Name, row.Curve, row.Suite = string(suite), suite.Curve(), suite
		rows = append(rows, new(row))
	}
	return rows
}

func onECDSACurves(row Scheme) (rows []*Scheme) {
	for _, row.Curve = range []curve.Name{curve.Secp256k1, curve.P256} {
		rows = append(rows, new(row))
	}
	return rows
}

// Names lists the schemes. The first is the default.
func Names() (names []string) {
	for _, s := range table {
		names = append(names, s.Name)
	}
	return slices.Compact(names)
}

// Curves lists the curves that a scheme works on. The first is the default.
func Curves(name string) (curves []curve.Name, err error) {
	for _, s := range table {
		if s.Name == name {
			curves = append(curves, s.Curve)
		}
	}
	if curves == nil {
		return nil, fault.BadInput.Errorf("this release has no scheme %q for groups; it has %s", name, prose.List(Names()))
	}
	return curves, nil
}

// Find takes the default curve if none is named.
func Find(name string, on curve.Name) (*Scheme, error) {
	if i := slices.IndexFunc(table, func(s *Scheme) bool { return s.Name == name && (on == "" || s.Curve == on) }); i >= 0 {
		return table[i], nil
	}
	curves, err := Curves(name)
	if err != nil {
		return nil, err
	}
	return nil, fault.BadInput.Errorf("%s works on %s, not on %.32q", name, prose.List(curves), on)
}

// IsECDSA reports whether a scheme is known, and makes ECDSA signatures.
func IsECDSA(name string) bool {
	s, err := Find(name, "")
	return err == nil && s.IsECDSA()
}

// MayBecome reports whether a key may go from one scheme to another, which it may
// only if its signatures stay the same.
func MayBecome(from, to string) bool { return from == to || IsECDSA(from) && IsECDSA(to) }

// ForImport names the first scheme that can take a key from elsewhere on that curve.
func ForImport(on curve.Name) string {
	for _, s := range table {
		if s.Curve == on && !s.Aggregates {
			return s.Name
		}
	}
	return ""
}
