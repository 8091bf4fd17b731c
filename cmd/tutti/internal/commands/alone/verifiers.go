package alone

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/signature/bip340"
	"github.com/tutti/tutti/signature/schnorr2018"
)

// A verifier checks the signatures of one scheme.
type verifier struct {
	curves []curve.Name
	// notJOSE is set for Schnorr on secp256k1, whose signatures look like those of ES256K.
	notJOSE bool
	// lengths holds each value whose length is limited.
	lengths map[batchfile.Column]length
	// verify returns why a signature is invalid, or nil.
	verify func(publicKey, message, signature []byte) error
	// verifyBatch, if set, is faster than verify on each row and agrees with it.
	verifyBatch func([]batchfile.Row) (invalid []int)
	// nearMiss, if set, names the likely mistake behind an invalid signature, or is empty.
	nearMiss func(publicKey, message, signature []byte) string
	// hasHighS is set for ECDSA, and takes a valid signature.
	hasHighS func(publicKey, message, signature []byte) bool
}

// A length is the sizes in bytes that a value may have, with advice for those who miss them.
type length struct {
	sizes  string
	fits   func(value []byte) bool
	advice map[int]string // by the size given; 0 for every other size
}

func exactly(size int, advice map[int]string) length {
	return length{strconv.Itoa(size), func(value []byte) bool { return len(value) == size }, advice}
}

// verifiers maps each name that --scheme takes to its verifier. A group scheme
// has the verifier of the ordinary signature that it makes.
func verifiers() map[string]verifier {
	const uncompressed = "this looks like an uncompressed key; "
	signature := exactly(64, map[int]string{
		32: "this is as long as a key or a partial signature; give the whole, final signature",
		65: "a Taproot signature with a sighash byte has 65: drop the last byte",
		70: derAdvice, 71: derAdvice, 72: derAdvice,
	})
	bip := verifier{
		notJOSE: true,
		curves:  []curve.Name{curve.Secp256k1},
		lengths: map[batchfile.Column]length{
			batchfile.PublicKey: exactly(32, map[int]string{
				33: "this looks like a compressed key; BIP-340 keys are x-only, so drop the leading 02 or 03",
				64: "this is as long as a signature; check that the two are not swapped",
				65: uncompressed + "give only x, the 32 bytes after the leading 04",
			}),
			batchfile.Signature: signature,
		},
		verify:      bip340.Verify,
		verifyBatch: onRows(bip340.VerifyBatch),
	}
	draft := verifier{
		notJOSE: true,
		curves:  []curve.Name{curve.Secp256k1},
		lengths: map[batchfile.Column]length{
			batchfile.PublicKey: exactly(33, map[int]string{
				32: "this looks like an x-only key; if so, the scheme is bip340",
				65: uncompressed + "give its compressed form",
			}),
			batchfile.Message: exactly(32, map[int]string{
				0: "the 2018 draft signs only messages of 32 bytes: use a hash such as SHA-256 as the message, in hex",
			}),
			batchfile.Signature: signature,
		},
		verify:      schnorr2018.Verify,
		verifyBatch: onRows(schnorr2018.VerifyBatch),
	}
	edwards := verifier{
		curves: []curve.Name{curve.Ed25519},
		lengths: map[batchfile.Column]length{
			batchfile.PublicKey: exactly(ed25519.PublicKeySize, map[int]string{
				33: "this looks like a secp256k1 key; check --scheme",
				44: "this looks like a DER key; give its last 32 bytes",
			}),
			batchfile.Signature: exactly(ed25519.SignatureSize, nil),
		},
		verify: func(publicKey, message, signature []byte) error {
			return ed25519.VerifyWithOptions(publicKey, message, signature, &ed25519.Options{})
		},
	}
	all := map[string]verifier{"bip340": bip, "schnorr2018": draft, "ed25519": edwards, plainECDSA: ecdsaRules{}.verifier()}
	for _, name := range schemes.Names() {
		s, _ := schemes.Find(name, "")
		if ordinary, has := all[string(s.Algorithm())]; has {
			all[name] = ordinary
			continue
		}
		key, signature := s.Suite.Sizes()
		lengths := map[batchfile.Column]length{batchfile.PublicKey: exactly(key, nil), batchfile.Signature: exactly(signature, nil)}
		all[name] = verifier{curves: []curve.Name{s.Curve}, lengths: lengths, verify: s.Suite.Verify}
	}
	return all
}

// plainECDSA names the signature, whichever scheme made it.
const plainECDSA = "ecdsa"

const derAdvice = "this looks like an ECDSA signature in DER; if so, the scheme is ecdsa"

type entry = struct{ PublicKey, Message, Signature []byte }

// onRows adapts a package's VerifyBatch. It asks for one worker, because the
// chunks of a batch already run on all cores.
func onRows[E ~entry](verifyBatch func(entries []E, workers int) []int) func([]batchfile.Row) []int {
	return func(rows []batchfile.Row) []int {
		entries := make([]E, len(rows))
		for i, row := range rows {
			entries[i] = E{row.PublicKey, row.Message, row.Signature}
		}
		return verifyBatch(entries, 1)
	}
}

// checkLength refuses a value of the wrong length, which what names. Only
// values that pass may reach verify.
func (v verifier) checkLength(what string, column batchfile.Column, value []byte) error {
	want, limited := v.lengths[column]
	if !limited || want.fits(value) {
		return nil
	}
	advice := cmp.Or(want.advice[len(value)], want.advice[0], "check --scheme, and that the whole value was copied")
	return ui.Fail(ui.Usage, "%s has %d bytes, but this scheme needs %s", what, len(value), want.sizes).WithHint("%s", advice)
}

// explain is verify for a person: it adds the likely mistake to the reason.
func (v verifier) explain(publicKey, message, signature []byte) error {
	err := v.verify(publicKey, message, signature)
	if err != nil && v.nearMiss != nil {
		if mistake := v.nearMiss(publicKey, message, signature); mistake != "" {
			return fmt.Errorf("%w; %s", err, mistake)
		}
	}
	return err
}

func (v verifier) invalidRows(rows []batchfile.Row) (invalid []int) {
	if v.verifyBatch != nil {
		return v.verifyBatch(rows)
	}
	for i, row := range rows {
		if v.verify(row.PublicKey, row.Message, row.Signature) != nil {
			invalid = append(invalid, i)
		}
	}
	return invalid
}

// pickScheme finds the value of --scheme in a table, and returns its name too.
func pickScheme[S any](schemes map[string]S, typed string) (string, S, error) {
	name := strings.ToLower(text.Trim(typed))
	scheme, ok := schemes[name]
	if ok {
		return name, scheme, nil
	}
	f := ui.Fail(ui.Usage, "this command has no scheme %s", text.Quote(ui.HideSecrets(typed)))
	if name == "" {
		f.Message = "--scheme is needed"
	}
	return "", scheme, f.WithHint("choose one of %s", strings.Join(slices.Sorted(maps.Keys(schemes)), ", "))
}
