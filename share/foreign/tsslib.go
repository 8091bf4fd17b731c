package foreign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/share"
)

// A tssFile is what matters of tss-lib's LocalPartySaveData. The Paillier keys
// and their parameters have no field, and so are never decoded.
type tssFile struct {
	Xi       decimal    // the secret share
	ShareID  decimal    // its position
	Ks       []decimal  // every holder's position
	BigXj    []tssPoint // every holder's public share
	ECDSAPub *tssPoint
	EDDSAPub *tssPoint
}

// ParseTSSLib reads one holder's share from the JSON file of bnb-chain/tss-lib:
// ECDSA on secp256k1 or EdDSA on Ed25519. It checks the secret against its public
// share, and the public shares against the key. All holders of a key arrive at
// the same [share.Public], in the order of their unreduced positions.
//
// The file has no threshold, so it is found from the public shares. Nor has it a
// chain code: if chainCode is nil, the key gets one that anyone can compute from
// its public key.
func ParseTSSLib(text []byte, chainCode *[32]byte) (*share.Share, error) {
	file := new(tssFile)
	defer func() { clear(file.Xi) }()
	err := file.decode(text)
	if err != nil {
		return nil, fmt.Errorf("not a tss-lib share: %w", err)
	}
	var imported *share.Share
	if file.EDDSAPub != nil {
		imported, err = importTSS(ed25519.Group{}, file, *file.EDDSAPub, chainCode)
	} else {
		imported, err = importTSS(k256.Group{}, file, *file.ECDSAPub, chainCode)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the tss-lib share: %w", err)
	}
	return imported, nil
}

func (f *tssFile) decode(text []byte) error {
	trimmed, err := trim(text, maxTSSLibSize)
	if err != nil {
		return err
	}
	// Package json's own messages quote the input.
	err = json.Unmarshal(trimmed, f)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		end := bytes.Index(text, trimmed[:1]) + int(syntax.Offset)
		return fmt.Errorf("its JSON is damaged or cut short at line %d", 1+bytes.Count(text[:end], []byte("\n")))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("%s contains the wrong kind of value", mismatch.Field)
	}
	if err != nil {
		return errors.New("it is not one JSON object")
	}
	if (f.ECDSAPub == nil) == (f.EDDSAPub == nil) {
		return errors.New("it must have exactly one of ECDSAPub and EDDSAPub at its top level")
	}
	return nil
}

func (f *tssFile) checkNumbers() error {
	if n := len(f.Ks); n == 0 || n > share.MaxHolders || n != len(f.BigXj) {
		return fmt.Errorf("it has %d positions (Ks) and %d public shares (BigXj), and needs as many of each, from 1 to %d", n, len(f.BigXj), share.MaxHolders)
	}
	if err := f.Xi.checkRandom("Xi"); err != nil {
		return err
	}
	for i, position := range f.Ks {
		if err := position.check(fmt.Sprintf("Ks[%d]", i)); err != nil {
			return err
		}
	}
	return f.ShareID.check("ShareID")
}

// holderOrder lists the file's entries by position, so that the result does not
// depend on how a holder's software ordered them.
func (f *tssFile) holderOrder() []int {
	order := make([]int, len(f.Ks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return f.Ks[a].compare(f.Ks[b]) })
	return order
}

func importTSS[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], f *tssFile, key tssPoint, chainCode *[32]byte) (*share.Share, error) {
	if err := f.checkNumbers(); err != nil {
		return nil, err
	}
	table, threshold, err := publicPart(g, f, key)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(table.Positions, reduce(g, f.ShareID).Equal)
	if index < 0 {
		return nil, errors.New("its ShareID is not among the positions in Ks")
	}
	var positions [][]byte
	for _, position := range table.Positions {
		positions = append(positions, position.Bytes())
	}
	// Resharing in tss-lib stores a sum that it has not reduced.
	secret := reduce(g, f.Xi).Bytes()
	defer clear(secret)
	return share.New(g.Name(), threshold, positions, g.EncodePoints(table.Shares), index, secret, chainCodeOrDefault(chainCode, g.Name(), table.Key.Bytes()))
}

func publicPart[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], f *tssFile, key tssPoint) (table share.Table[P, S], threshold int, err error) {
	if table.Key, err = parsePoint(g, key, "the public key"); err != nil {
		return table, 0, err
	}
	for _, entry := range f.holderOrder() {
		position := reduce(g, f.Ks[entry])
		if position.IsZero() || slices.ContainsFunc(table.Positions, position.Equal) {
			return table, 0, fmt.Errorf("position Ks[%d] is zero or repeats another, modulo the group order", entry)
		}
		public, err := parsePoint(g, f.BigXj[entry], fmt.Sprintf("BigXj[%d]", entry))
		if err != nil {
			return table, 0, err
		}
		table.Positions, table.Shares = append(table.Positions, position), append(table.Shares, public)
	}
	if threshold = varTimeThreshold(g, table.Key, table.Positions, table.Shares); threshold == 0 {
		return table, 0, errors.New("its public shares do not make its public key under any threshold")
	}
	return table, threshold, nil
}

// varTimeThreshold returns the least t for which the first t public shares
// interpolate to key, or 0. [share.New] checks that the others agree.
func varTimeThreshold[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], key P, positions []S, publicShares []P) int {
	var zero S
	var weights []S // Lagrange's at zero, for the holders so far
	for t, added := range positions {
		gaps := make([]S, t)
		for i := range gaps {
			gaps[i] = added.Sub(positions[i])
		}
		curve.InvertScalars(gaps)
		weight := g.NewScalar(1)
		for i, inverse := range gaps {
			weights[i] = weights[i].Mul(added).Mul(inverse)
			weight = weight.Mul(positions[i]).Mul(inverse).Neg()
		}
		weights = append(weights, weight)
		if g.VarTimeMultiMul(zero, weights, publicShares[:t+1]).Equal(key) {
			return t + 1
		}
	}
	return 0
}
