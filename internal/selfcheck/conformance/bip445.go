//go:build !wasm

package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/scheme/frost/bip445"
)

// A draftList is one list of cases, which a file has once for each of its keys.
type draftList struct {
	name    string
	count   int // over all keys
	operate func(*draftCase) (hexList, error)
	judge   func(*draftCase, hexList, error) Case
}

func bip445Files() []fileRunner {
	const valid, invalid = "valid_tests", "error_tests"
	file := func(name string, lists ...draftList) fileRunner {
		return fileRunner{name: "v0.8.0/" + name + "_vectors.json", run: func(data []byte) ([]Case, error) {
			return runDraftFile(data, lists)
		}}
	}
	type c = draftCase
	return []fileRunner{
		file("nonce_gen", draftList{valid, 5, (*c).commit, (*c).wantValues}),
		file("nonce_agg",
			draftList{valid, 2, (*c).aggregateCommitments, (*c).wantValues},
			draftList{invalid, 3, (*c).aggregateCommitments, (*c).wantError}),
		file("sign_verify",
			draftList{valid, 25, (*c).signAndVerify, (*c).wantValues},
			draftList{"sign_error_tests", 52, (*c).sign, (*c).wantError},
			draftList{"verify_fail_tests", 12, (*c).verify, (*c).wantBadShare},
			draftList{"verify_error_tests", 8, (*c).verify, (*c).wantError}),
		file("tweak",
			draftList{valid, 28, (*c).signAndVerify, (*c).wantValues},
			draftList{invalid, 16, (*c).sign, (*c).wantError}),
		file("det_sign",
			draftList{valid, 33, (*c).signDeterministically, (*c).wantValues},
			draftList{invalid, 48, (*c).signDeterministically, (*c).wantError}),
		file("sig_agg",
			draftList{valid, 14, (*c).aggregate, (*c).wantValues},
			draftList{invalid, 8, (*c).aggregate, (*c).wantError}),
	}
}

func runDraftFile(data []byte, lists []draftList) (cases []Case, err error) {
	var file struct {
		Keys []json.RawMessage `json:"test_groups"`
	}
	if err := unmarshal(data, &file); err != nil {
		return nil, err
	}
	if file.Keys == nil {
		file.Keys = []json.RawMessage{data}
	}
	for _, list := range lists {
		var outcomes []Case
		for _, text := range file.Keys {
			var key draftKey
			var entries []json.RawMessage
			var lists map[string]json.RawMessage
			err := cmp.Or(unmarshal(text, &key), unmarshal(text, &lists))
			if listed, ok := lists[list.name]; ok && err == nil {
				err = unmarshal(listed, &entries)
			}
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, runGroup(strings.TrimSpace(key.Name+" "+list.name), 0, entries, func(c *draftCase) Case {
				c.key = &key
				got, err := list.operate(c)
				outcome := c.settle(list.judge(c, got, err))
				outcome.Comment = c.Comment
				return outcome
			})...)
		}
		cases = append(cases, requireCount(outcomes, list.name, list.count)...)
	}
	return cases, nil
}

func (c *draftCase) wantValues(got hexList, err error) Case { return compare(c.Expected, got, err) }

func (c *draftCase) wantError(_ hexList, err error) Case {
	switch c.Error.Type {
	case "ValueError":
		_, blames := errors.AsType[*frost.ContributionError](err)
		ok := draftValueErrors().requiredIn(&c.fields, c.Error.Message).explain(err) && !blames
		return Case{Expected: "rejected: " + c.Error.Message, Got: rejected(err), OK: ok}
	case "InvalidContributionError":
		return c.wantBlame(c.Error.Signer, c.Error.Contribution, err)
	}
	c.fail("unknown error type %.40q", c.Error.Type)
	return Case{}
}

func (c *draftCase) wantBadShare(_ hexList, err error) Case { return c.wantBlame(c.Place, "psig", err) }

// wantBlame judges a rejection that must name signer, or the coordinator if nil.
func (c *draftCase) wantBlame(signer *int, contribution string, err error) Case {
	var want frost.ContributionError
	switch contribution {
	case "pubnonce":
		want.Contribution = frost.ContributionCommitment
	case "psig":
		want.Contribution = frost.ContributionSignatureShare
	case "aggnonce":
		want.Contribution = bip445.ContributionAggregate
	case "aggothernonce":
		want.Contribution = bip445.ContributionOthers
	default:
		c.fail("unknown contribution %.40q", contribution)
	}
	if want.Err = errors.New(c.Comment); signer != nil {
		want.Signers = []int{*signer}
	}
	causes := draftCauses().requiredIn(&c.fields, c.Comment)
	blame, blames := errors.AsType[*frost.ContributionError](err)
	ok := blames && blame.Contribution == want.Contribution && slices.Equal(blame.Signers, want.Signers) && causes.explain(err)
	return Case{Expected: rejected(&want), Got: rejected(err), OK: ok}
}

func draftValueErrors() reasons {
	return reasons{
		because("id must be present", frost.ErrNotASigner),
		because("contains duplicate", frost.ErrDuplicateSigner),
		because("pubshare must be included", frost.ErrWrongShare),
		because("Invalid pubshare", frost.ErrPublicShare),
		because("identifier at index", frost.ErrSignerRange),
		because("key material is incorrect", frost.ErrKeyMismatch),
		because("pubkey must not be the point at infinity", curve.ErrIdentity),
		because("must be between t and n", frost.ErrSignerCount),
		because("secret share value is out of range", frost.ErrSecretRange),
		because("secnonce value is out of range", frost.ErrNonceRange),
		because("psigs and ids arrays", frost.ErrCount),
		because("The tweak ", bip445.ErrTweak),
		because("tweak value is out of range", curve.ErrScalarRange),
		because("must be a 32-byte array", curve.ErrLength),
		because("tweaks and is_xonly arrays", bip445.ErrTweakModes),
		because("tweaking cannot be infinity", bip445.ErrInfiniteKey),
	}
}

func draftCauses() reasons {
	return reasons{
		because("unknown tag", secp256k1.ErrPrefix),
		because("all zeros", curve.ErrIdentity),
		because("not a point on the curve", secp256k1.ErrNotOnCurve),
		because("exceeds the field size", secp256k1.ErrFieldRange),
		because("an invalid public nonce", curve.ErrPoint),
		because("equals the group order", curve.ErrScalarRange),
		because("fails the verification equation", frost.ErrShareMismatch),
	}
}
