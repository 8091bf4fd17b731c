package conformance

import (
	"bytes"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/signature/bip340"
)

func bip340Files() []fileRunner {
	return []fileRunner{{name: "test-vectors.csv", run: bip340Scheme().runCSV(19, "aux_rand")}}
}

func bip340Scheme() signatureScheme {
	// A wrong equation gives an unrelated point, whose parity is checked first.
	unrelated := []error{bip340.ErrMismatch, bip340.ErrROdd}
	return signatureScheme{
		sign:        signBIP340,
		verify:      bip340.Verify,
		verifyBatch: batchVerifier(bip340.VerifyBatch),
		comments: reasons{
			because("public key not on the curve", secp256k1.ErrNotOnCurve),
			because("exceeds the field size", secp256k1.ErrFieldRange),
			because("has_even_y(R) is false", bip340.ErrROdd),
			because("is infinite", bip340.ErrRInfinite),
			because("equal to field size", bip340.ErrRRange),
			because("equal to curve order", bip340.ErrSRange),
			because("negated", unrelated...),
			because("not an X coordinate", unrelated...),
		},
	}
}

func signBIP340(row *signatureRow) (hexList, error) {
	key, err := bip340.NewPrivateKey(row.secret)
	if err != nil {
		return nil, err
	}
	signature, err := key.Sign(bytes.NewReader(row.sized("aux_rand", row.aux, 32)), row.message)
	public := key.Public().Bytes()
	return hexList{public[:], signature[:]}, err
}
