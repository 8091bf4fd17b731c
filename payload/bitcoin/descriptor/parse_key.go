package descriptor

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/curve/k256"
)

const xOnlySize, compressedSize = 32, 33

// A keyExpression is one of plain, extended and participants, with what surrounds it.
type keyExpression struct {
	fingerprint []byte // nil without an origin
	origin      []uint32

	plain        []byte // compressed or x-only, as written
	extended     *extendedKey
	participants []*keyExpression

	// steps holds one index for each step, or one for each branch.
	steps    [][]uint32
	wildcard bool
}

func (k *keyExpression) derives() bool { return len(k.steps) > 0 || k.wildcard }

func (k *keyExpression) isMultipath() bool {
	return slices.ContainsFunc(k.steps, func(step []uint32) bool { return len(step) > 1 })
}

func (p *parser) keyExpression() *keyExpression {
	start := p.at
	if !p.takes("musig(") {
		return p.singleKey(p.kind == Taproot || p.kind == RawTaproot)
	}
	if p.kind != Taproot && p.kind != RawTaproot {
		p.failAt(start, "musig() is allowed only in tr() and rawtr()")
	}
	k := new(keyExpression)
	for more := true; more; more = p.takes(",") {
		if p.sees("musig(") {
			p.failAt(p.at, "musig() cannot be nested")
		}
		k.participants = append(k.participants, p.singleKey(false))
	}
	p.expect(")", "close musig()")
	p.path(k, "musig() cannot have a hardened step, since nobody has its private key")
	for i, participant := range k.participants {
		switch {
		case !k.derives():
		case participant.extended == nil:
			p.failAt(start, "musig() has a path, so participant %d must be an xpub", i+1)
		case participant.wildcard || participant.isMultipath():
			p.failAt(start, "musig() has a path, so participant %d cannot have /* or <;>", i+1)
		}
	}
	return k
}

func (p *parser) singleKey(mayBeXOnly bool) *keyExpression {
	k := new(keyExpression)
	if p.keys++; p.keys > maxKeys {
		p.failAt(p.at, "there are more than %d keys", maxKeys)
	}
	if p.takes("[") {
		p.keyOrigin(k)
	}
	start := p.at
	if p.sees("musig(") {
		p.failAt(start, "musig() cannot have an origin")
	}
	if err := k.setKey(p.word(), p.kind, mayBeXOnly); err != nil {
		p.failAt(start, "key %d %w", p.keys, err)
	}
	p.path(k, "a hardened step after an xpub needs its private key; give the xpub at that step instead")
	if k.extended == nil && k.derives() {
		p.failAt(start, "key %d has a path, so it must be an xpub", p.keys)
	}
	p.testKeys = p.testKeys || k.extended != nil && k.extended.isTest
	return k
}

func (p *parser) keyOrigin(k *keyExpression) {
	start := p.at
	var err error
	if k.fingerprint, err = hex.DecodeString(p.word()); err != nil || len(k.fingerprint) != 4 {
		p.failAt(start, "the fingerprint of key %d must be 8 hex digits", p.keys)
	}
	for p.takes("/") {
		index := p.number("a step of an origin")
		if p.takesHardenedMark() {
			index += firstHardened
		}
		if k.origin = append(k.origin, index); len(k.origin) > maxSteps {
			p.failAt(start, "an origin has more than %d steps", maxSteps)
		}
	}
	p.expect("]", "close the origin")
}

func (p *parser) takesHardenedMark() bool { return p.takes("h") || p.takes("'") }

func (p *parser) path(k *keyExpression, whyNotHardened string) {
	refuseHardened := func() {
		if at := p.at; p.takesHardenedMark() {
			p.failAt(at, "%s", whyNotHardened)
		}
	}
	for !k.wildcard && p.takes("/") {
		start := p.at
		var step []uint32
		switch {
		case p.takes("**"): // BIP-388's short form of <0;1>/*
			step, k.wildcard = []uint32{0, 1}, true
			p.checkMultipath(start, k, step)
		case p.takes("*"):
			k.wildcard = true
		case p.takes("<"):
			for more := true; more && len(step) <= maxBranches; more = p.takes(";") {
				step = append(step, p.number("a step of a path"))
				refuseHardened()
			}
			p.checkMultipath(start, k, step)
			p.expect(">", "close the branches")
		default:
			step = []uint32{p.number("a step of a path")}
		}
		refuseHardened()
		if step != nil {
			k.steps = append(k.steps, step)
		}
		if len(k.steps) > maxSteps {
			p.failAt(start, "a path has more than %d steps", maxSteps)
		}
	}
	p.ranged = p.ranged || k.wildcard
}

func (p *parser) checkMultipath(start int, k *keyExpression, step []uint32) {
	switch {
	case len(step) < 2 || len(step) > maxBranches:
		p.failAt(start, "<;> must have from 2 to %d branches", maxBranches)
	case len(slices.Compact(slices.Sorted(slices.Values(step)))) < len(step):
		p.failAt(start, "<;> has one branch twice")
	case k.isMultipath():
		p.failAt(start, "a key can have <;> only once")
	case p.branches != 0 && p.branches != len(step):
		p.failAt(start, "this <;> has %d branches, and an earlier one has %d", len(step), p.branches)
	}
	p.branches = len(step)
}

// setKey recognises a private key by its shape, and so never decodes one.
func (k *keyExpression) setKey(word string, kind Type, mayBeXOnly bool) (err error) {
	prefix := word[:min(4, len(word))]
	plain, notHex := hex.DecodeString(word)
	switch {
	case word == "":
		return errors.New("is missing")
	case strings.HasSuffix(prefix, "prv"), notHex != nil && (len(word) == 51 || len(word) == 52):
		return errors.New("looks like a private key; give the public key, and keep this one secret")
	case strings.HasSuffix(prefix, "pub"):
		k.extended, err = parseExtendedKey(word, kind)
		return err
	case notHex != nil:
		return errors.New("is neither an xpub, a tpub nor a public key in hex")
	case len(plain) == xOnlySize && !mayBeXOnly:
		return errors.New("is x-only, and here it must have 33 bytes")
	case len(plain) != xOnlySize && len(plain) != compressedSize:
		return fmt.Errorf("has %d bytes, and a compressed key has 33", len(plain))
	}
	if k.plain = plain; !isOnCurve(compressed(plain)) {
		return errors.New("is not a point on the curve")
	}
	return nil
}

func compressed(plain []byte) []byte {
	if len(plain) == xOnlySize {
		return append([]byte{2}, plain...)
	}
	return slices.Clone(plain)
}

func isOnCurve(key []byte) bool {
	_, err := k256.Group{}.ParsePoint(key)
	return err == nil
}
