// Package keyfile reads a whole secret key from a file.
package keyfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/keyder"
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

// A Source is a key file, with what the flags say about it.
type Source struct {
	Path, Scheme string
	Curve        curve.Name // of --curve
	// Implied is the curve that other flags imply, where Scheme leaves it open.
	Implied curve.Name

	passphrasePath *string // nil without the flag
}

// AddPassphraseFlag lets a command open the key without a terminal.
func (s *Source) AddPassphraseFlag(cmd *cobra.Command) {
	cmd.Flags().Func("key-passphrase-file", "read the passphrase of the key, or of a wallet's words, from this `FILE`", func(path string) error {
		s.passphrasePath = &path
		return nil
	})
}

// Read reads the key, and asks for its passphrase if it is encrypted and no file has that.
func (s *Source) Read(ctx context.Context, u *ui.UI) (foreign.Key, error) {
	required, assumed, err := keyCurves(s.Scheme, s.Curve)
	if err != nil {
		return foreign.Key{}, err
	}
	saved, err := readSaved(ctx, u, s.Path)
	if err != nil {
		return foreign.Key{}, err
	}
	defer clear(saved)
	key, err := s.open(ctx, u, cmp.Or(required, s.Implied), saved)
	if errors.Is(err, foreign.ErrCurveNeeded) && assumed != "" {
		key, err = s.open(ctx, u, assumed, saved)
	}
	if _, explained := errors.AsType[*ui.Failure](err); err == nil || explained || ctx.Err() != nil {
		return key, err
	}
	f := ui.Fail(ui.Usage, "%s: %w", ui.HideSecrets(s.Path), err)
	switch {
	case errors.Is(err, foreign.ErrCurveNeeded):
		f.Hint = "a key in bare hex needs --scheme"
	case errors.Is(err, foreign.ErrWrongCurve):
		f.Hint = "check --scheme, --curve and --purpose"
	}
	return foreign.Key{}, f
}

// readSaved returns DER as it is, and anything else as UTF-8.
func readSaved(ctx context.Context, u *ui.UI, path string) ([]byte, error) {
	saved, err := files.ReadBytes(ctx, u, "FILE", path, MaxSize)
	if err != nil || keyder.Is(saved) {
		return saved, err
	}
	defer clear(saved)
	decoded, err := io.ReadAll(text.NewReader(bytes.NewReader(saved)))
	if err != nil {
		return nil, ui.Fail(ui.Usage, "FILE: the file cannot be read: %w", err)
	}
	return decoded, nil
}

func (s *Source) open(ctx context.Context, u *ui.UI, on curve.Name, saved []byte) (foreign.Key, error) {
	read := func(passphrase func() ([]byte, error)) (foreign.Key, error) {
		// A key derivation can take seconds, and Ctrl-C should not wait for it.
		own := bytes.Clone(saved)
		return ui.Await(ctx, func() (foreign.Key, error) {
			defer clear(own)
			return foreign.ReadKey(on, own, passphrase)
		})
	}
	if s.passphrasePath != nil {
		var used, hasOuterSpace bool
		key, err := read(func() ([]byte, error) {
			phrase, err := local.ReadPassphrase(ctx, u, "--key-passphrase-file", *s.passphrasePath, false)
			used, hasOuterSpace = true, len(bytes.TrimSpace(phrase)) != len(phrase)
			return phrase, err
		})
		if ctx.Err() == nil && hasOuterSpace {
			u.Progress("Note: the passphrase begins or ends with a space, which counts as part of it.")
		}
		if err == nil && !used {
			err = ui.Fail(ui.Usage, "--key-passphrase-file: this key is not encrypted, and only words take a passphrase besides").WithHint("check FILE, or leave the flag out")
		}
		return key, err
	}
	key, err := read(nil)
	switch {
	case err == nil && key.Origin.Form == foreign.Words:
		u.Progress("The words are read without a passphrase. If the wallet has one, give --key-passphrase-file.")
	case errors.Is(err, foreign.ErrPassphrase) && !u.CanAsk():
		err = ui.Fail(ui.Usage, "the key has a passphrase, and there is no terminal to ask on").WithHint("give --key-passphrase-file")
	case errors.Is(err, foreign.ErrPassphrase):
		phrase, err := u.AskSecret(ctx, "Passphrase for "+s.Path+": ")
		if err != nil {
			return key, err
		}
		return read(func() ([]byte, error) { return phrase, nil })
	}
	return key, err
}

// MaxSize bounds a file with a key or a share.
const MaxSize = 4 << 20
