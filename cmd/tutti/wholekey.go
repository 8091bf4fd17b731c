package main

import (
	"context"
	"errors"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/foreign"
)

// keyCurves returns the curve that a key file must be on, and the one to assume
// where the file names none. Either may be empty.
func keyCurves(scheme string, chosen curve.Name) (required, assumed curve.Name, err error) {
	if scheme == "" {
		if chosen != "" {
			err = fail(classUsage, "--curve needs --scheme").withHint("for ECDSA, add --scheme %s", ecdsaSchemes()[0])
		}
		return "", "", err
	}
	curves, err := member.Curves(scheme)
	if err != nil {
		return "", "", err
	}
	if required = chosen; len(curves) == 1 {
		required = curves[0]
	}
	return required, curves[0], checkCurve(scheme, curves, chosen)
}

func (a *app) readWholeKey(ctx context.Context, path, scheme string, chosen curve.Name) (foreign.Key, error) {
	required, assumed, err := keyCurves(scheme, chosen)
	if err != nil {
		return foreign.Key{}, err
	}
	saved, err := a.readText(ctx, "FILE", path, importLimit)
	if err != nil {
		return foreign.Key{}, err
	}
	key, err := foreign.ReadKey(required, []byte(saved), func() ([]byte, error) {
		if !a.canAsk() {
			return nil, fail(classUsage, "the key has a passphrase, and there is no terminal to ask on")
		}
		return a.askSecret(ctx, "Passphrase for "+path+": ")
	})
	if errors.Is(err, foreign.ErrCurveNeeded) && assumed != "" {
		key, err = foreign.ReadKey(assumed, []byte(saved), nil)
	}
	if err != nil {
		f := fail(classUsage, "%s: %w", hideLongHex(path), err)
		switch {
		case errors.Is(err, foreign.ErrCurveNeeded):
			f.hint = "a key in bare hex needs --scheme"
		case errors.Is(err, foreign.ErrWrongCurve):
			f.hint = "check --scheme and --curve"
		}
		return foreign.Key{}, f
	}
	return key, nil
}
