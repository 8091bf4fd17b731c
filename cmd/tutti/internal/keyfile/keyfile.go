// Package keyfile reads a whole secret key from a file.
package keyfile

import (
	"context"
	"errors"

	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/foreign"
)

// keyCurves returns the curve that a key file must be on, and the one to assume
// where the file names none. Either may be empty.
func keyCurves(scheme string, chosen curve.Name) (required, assumed curve.Name, err error) {
	if scheme == "" {
		if chosen != "" {
			err = ui.Fail(ui.Usage, "--curve needs --scheme").WithHint("for ECDSA, add --scheme %s", schemeflag.ECDSASchemes()[0])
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
	return required, curves[0], schemeflag.CheckCurve(scheme, curves, chosen)
}

// Read reads a key for a scheme, which may be empty, and asks for its passphrase if it has one.
func Read(ctx context.Context, u *ui.UI, path, scheme string, chosen curve.Name) (foreign.Key, error) {
	required, assumed, err := keyCurves(scheme, chosen)
	if err != nil {
		return foreign.Key{}, err
	}
	saved, err := files.ReadText(ctx, u, "FILE", path, MaxSize)
	if err != nil {
		return foreign.Key{}, err
	}
	key, err := foreign.ReadKey(required, []byte(saved), func() ([]byte, error) {
		if !u.CanAsk() {
			return nil, ui.Fail(ui.Usage, "the key has a passphrase, and there is no terminal to ask on")
		}
		return u.AskSecret(ctx, "Passphrase for "+path+": ")
	})
	if errors.Is(err, foreign.ErrCurveNeeded) && assumed != "" {
		key, err = foreign.ReadKey(assumed, []byte(saved), nil)
	}
	if err != nil {
		f := ui.Fail(ui.Usage, "%s: %w", ui.HideLongHex(path), err)
		switch {
		case errors.Is(err, foreign.ErrCurveNeeded):
			f.Hint = "a key in bare hex needs --scheme"
		case errors.Is(err, foreign.ErrWrongCurve):
			f.Hint = "check --scheme and --curve"
		}
		return foreign.Key{}, f
	}
	return key, nil
}

// MaxSize bounds a file with a key or a share.
const MaxSize = 4 << 20
