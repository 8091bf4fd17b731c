//go:build !wasm

package conformance

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost"
)

func frostRunners() []suiteRunner {
	return []suiteRunner{{"rfc9591", rfc9591Files()}, {"bip445", bip445Files()}}
}

// The Zcash Foundation's other files are for protocols that are not built here:
// its own key generation, share repair and Taproot suite.
func rfc9591Files() []fileRunner {
	return []fileRunner{
		{name: "frost-ed25519-sha512.json", run: rfcRunner(frost.Ed25519())},
		{name: "frost-ed448-shake256.json", run: rfcRunner(frost.Ed448())},
		{name: "frost-p256-sha256.json", run: rfcRunner(frost.P256())},
		{name: "frost-ristretto255-sha512.json", run: rfcRunner(frost.Ristretto255())},
		{name: "frost-secp256k1-sha256.json", run: rfcRunner(frost.Secp256k1())},
		{name: "zf-ed25519/vectors-big-identifier.json", run: rfcRunner(frost.Ed25519())},
		{name: "zf-secp256k1/vectors-big-identifier.json", run: rfcRunner(frost.Secp256k1())},
	}
}

// An rfcFile is one run of the protocol, and so one case.
type rfcFile struct {
	fields
	Config struct {
		Name      string `json:"name"`
		Threshold int    `json:"MIN_PARTICIPANTS,string"`
	} `json:"config"`
	Inputs struct {
		Key      hexBytes `json:"group_public_key"`
		ZcashKey hexBytes `json:"verifying_key_key"`
		Message  hexBytes `json:"message"`
		Shares   []struct {
			Identifier uint64   `json:"identifier"`
			Share      hexBytes `json:"participant_share"`
		} `json:"participant_shares"`
	} `json:"inputs"`
	RoundOne struct {
		Outputs []struct {
			Identifier    uint64   `json:"identifier"`
			HidingRandom  hexBytes `json:"hiding_nonce_randomness"`
			BindingRandom hexBytes `json:"binding_nonce_randomness"`
			Hiding        hexBytes `json:"hiding_nonce_commitment"`
			Binding       hexBytes `json:"binding_nonce_commitment"`
		} `json:"outputs"`
	} `json:"round_one_outputs"`
	RoundTwo struct {
		Outputs []struct {
			Share hexBytes `json:"sig_share"`
		} `json:"outputs"`
	} `json:"round_two_outputs"`
	Final struct {
		Signature hexBytes `json:"sig"`
	} `json:"final_output"`
}

func rfcRunner[P curve.Point[P, S], S curve.Scalar[S]](suite *frost.Suite[P, S]) func([]byte) ([]Case, error) {
	return func(data []byte) ([]Case, error) {
		var file rfcFile
		if err := json.Unmarshal(data, &file); err != nil {
			return nil, err
		}
		var want hexList
		for _, output := range file.RoundOne.Outputs {
			want = append(want, slices.Concat(output.Hiding, output.Binding))
		}
		for _, output := range file.RoundTwo.Outputs {
			want = append(want, output.Share)
		}
		got, err := signRFC(suite, &file)
		outcome := file.settle(compare(append(want, file.required("sig", file.Final.Signature)), got, err))
		outcome.Comment = file.Config.Name
		return []Case{outcome}, nil
	}
}

func (f *rfcFile) share(identifier uint64) []byte {
	for _, participant := range f.Inputs.Shares {
		if participant.Identifier == identifier {
			return participant.Share
		}
	}
	f.fail("participant %d has no share", identifier)
	return nil
}

// signRFC returns the commitments, the signature shares and the signature.
func signRFC[P curve.Point[P, S], S curve.Scalar[S]](suite *frost.Suite[P, S], f *rfcFile) (got hexList, err error) {
	g, key := suite.Group(), slices.Concat(f.Inputs.Key, f.Inputs.ZcashKey)
	var identifiers, publicShares, commitments, shares [][]byte
	var signers []*frost.Signer[P, S]
	var nonces []*frost.Nonce[P, S]
	for _, output := range f.RoundOne.Outputs {
		identifier, secret := g.NewScalar(output.Identifier).Bytes(), f.share(output.Identifier)
		signer, err := suite.ParseSigner(identifier, secret)
		if err != nil {
			return nil, err
		}
		nonce, commitment, err := signer.Commit(bytes.NewReader(slices.Concat(output.HidingRandom, output.BindingRandom)), nil)
		if err != nil {
			return nil, err
		}
		identifiers, publicShares = append(identifiers, identifier), append(publicShares, signer.PublicShare())
		signers, nonces = append(signers, signer), append(nonces, nonce)
		commitments, got = append(commitments, commitment), append(got, commitment)
	}
	quorum, err := suite.ParseQuorum(key, f.Config.Threshold, identifiers, publicShares)
	if err != nil {
		return nil, err
	}
	session, err := quorum.NewSession(commitments, f.Inputs.Message)
	if err != nil {
		return nil, err
	}
	for place, signer := range signers {
		signed, err := session.Sign(nonces[place], signer)
		if err != nil {
			return nil, err
		}
		shares, got = append(shares, signed), append(got, signed)
	}
	signature, err := session.Aggregate(shares)
	if err != nil {
		return nil, err
	}
	return append(got, signature), suite.Verify(key, f.Inputs.Message, signature)
}
