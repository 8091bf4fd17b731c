package conformance

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/signature/schnorr2018"
)

func schnorr2018Files() []fileRunner {
	return []fileRunner{
		{name: "test-vectors.csv", run: draftScheme().runCSV(16)},
		{name: "test-vectors.json", run: runDraftJSON},
		{name: "aggregation.json", run: runAggregations, optional: true},
	}
}

func draftScheme() signatureScheme {
	return signatureScheme{
		sign:        signDraft,
		verify:      schnorr2018.Verify,
		verifyBatch: batchVerifier(schnorr2018.VerifyBatch),
		comments: reasons{
			because("public key not on the curve", secp256k1.ErrNotOnCurve),
			because("public key is only", schnorr2018.ErrPublicKeyLength),
			because("residuosity", schnorr2018.ErrRNotSquare),
			because("is infinite", schnorr2018.ErrRInfinite),
			because("equal to field size", schnorr2018.ErrRRange),
			because("equal to curve order", schnorr2018.ErrSRange),
			because("negated", schnorr2018.ErrMismatch),
			because("not an X coordinate", schnorr2018.ErrMismatch),
		},
	}
}

// libraryErrors are the messages of bip-schnorr.
func libraryErrors() reasons {
	return reasons{
		because("must be 33 bytes", schnorr2018.ErrPublicKeyLength),
		because("r is larger", schnorr2018.ErrRRange),
		because("s is larger", schnorr2018.ErrSRange),
		because("verification failed", schnorr2018.ErrPublicKey, schnorr2018.ErrRInfinite,
			schnorr2018.ErrMismatch, schnorr2018.ErrRNotSquare),
	}
}

func signDraft(row *signatureRow) (hexList, error) {
	key, err := schnorr2018.NewPrivateKey(row.secret)
	if err != nil {
		return nil, err
	}
	public := key.Public().Bytes()
	signature, err := key.Sign(row.message)
	return hexList{public[:], signature[:]}, err
}

func runDraftJSON(data []byte) ([]Case, error) {
	var entries []json.RawMessage
	if err := unmarshal(data, &entries); err != nil {
		return nil, err
	}
	rows := make([]*signatureRow, len(entries))
	for i, entry := range entries {
		rows[i] = parseDraftEntry(entry)
		rows[i].index = i
	}
	return draftScheme().run(rows, 18), nil
}

func parseDraftEntry(entry json.RawMessage) *signatureRow {
	var c struct {
		D, PK, M, Sig          hexBytes
		Result                 *bool
		Comment, ExpectedError string
	}
	row := new(signatureRow)
	if row.fault = unmarshal(entry, &c); c.Result == nil {
		row.fail("result is missing")
		return row
	}
	row.secret, row.valid, row.comment = c.D, *c.Result, c.Comment
	row.publicKey, row.message, row.signature = row.required("pk", c.PK), row.required("m", c.M), row.required("sig", c.Sig)
	if !row.valid {
		row.alsoBecause = libraryErrors().requiredIn(&row.fields, c.ExpectedError)
	}
	return row
}

type aggregation struct {
	Scheme       string
	SecretKeys   hexList  `json:"secret_keys"`
	PublicKeys   hexList  `json:"public_keys"`
	AggregateKey hexBytes `json:"aggregate_public_key"`
	Message      hexBytes
	Signature    hexBytes
}

func runAggregations(data []byte) ([]Case, error) {
	var file struct{ Cases []json.RawMessage }
	if err := unmarshal(data, &file); err != nil {
		return nil, err
	}
	return runGroup("cases", 2, file.Cases, func(c *aggregation) Case {
		got, err := c.sign()
		outcome := compare(slices.Concat(c.PublicKeys, hexList{c.AggregateKey, c.Signature}), got, err)
		outcome.Comment = c.Scheme
		return outcome
	}), nil
}

// sign returns the public keys, their aggregate and the verified signature.
func (c *aggregation) sign() (got hexList, err error) {
	aggregate := schnorr2018.NaiveAggregate
	if c.Scheme == "musig-non-interactive" {
		aggregate = schnorr2018.NonInteractiveMuSig
	} else if c.Scheme != "naive" {
		return nil, errors.New("unknown scheme")
	}
	keys := make([]*schnorr2018.PrivateKey, len(c.SecretKeys))
	for i, secret := range c.SecretKeys {
		if keys[i], err = schnorr2018.NewPrivateKey(secret); err != nil {
			return nil, err
		}
		public := keys[i].Public().Bytes()
		got = append(got, public[:])
	}
	signature, key, err := aggregate(keys, c.Message)
	if err != nil {
		return nil, err
	}
	public := key.Bytes()
	entry := schnorr2018.Entry{PublicKey: public[:], Message: c.Message, Signature: signature[:]}
	if len(schnorr2018.VerifyBatch([]schnorr2018.Entry{entry, entry}, 1)) != 0 {
		return nil, errors.New("batch verification fails")
	}
	return append(got, public[:], signature[:]), schnorr2018.Verify(public[:], c.Message, signature[:])
}
