// Package schemeflag reads --scheme and --curve, and knows what the commands must know of each scheme.
package schemeflag

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/member"
)

// DigestNeedsECDSA refuses a digest for another scheme.
func DigestNeedsECDSA(scheme string) error {
	return ui.Fail(ui.Usage, "only ECDSA signs a digest; %s signs the message itself", scheme).WithHint("give those bytes as the message, in hex")
}

// ECDSACurves lists the default first.
func ECDSACurves() []curve.Name { return []curve.Name{curve.Secp256k1, curve.P256} }

// ECDSASchemes lists the recommended scheme first.
func ECDSASchemes() []string {
	return slices.DeleteFunc(member.Schemes(), func(scheme string) bool { return !member.IsECDSA(scheme) })
}

// AddCurve leaves chosen empty unless --curve is given.
func AddCurve(cmd *cobra.Command, chosen *curve.Name) {
	cmd.Flags().Func("curve", "the `CURVE` of an ECDSA key: secp256k1 (the default) or p256", func(typed string) (err error) {
		*chosen, err = parseCurve(typed)
		return err
	})
	cmdline.Complete(cmd, "curve", string(curve.Secp256k1), string(curve.P256))
}

// parseCurve also knows the names that OpenSSL, NIST and SEC 2 use.
func parseCurve(typed string) (curve.Name, error) {
	name := curve.Name(strings.ReplaceAll(strings.ToLower(text.Trim(typed)), "-", ""))
	switch {
	case name == "secp256r1", name == "prime256v1", name == "nistp256":
		return curve.P256, nil
	case slices.Contains(curve.Names(), name):
		return name, nil
	}
	return "", errors.New("ECDSA works on secp256k1 or p256")
}

// CheckCurve refuses a --curve that is none of the scheme's.
func CheckCurve(scheme string, curves []curve.Name, chosen curve.Name) error {
	if chosen == "" || slices.Contains(curves, chosen) {
		return nil
	}
	return ui.Fail(ui.Usage, "%s does not work on %s", scheme, chosen).WithHint("check --scheme, or leave out --curve for %s", curves[0])
}

// ShownCurve is empty where the scheme's name already settles the curve.
func ShownCurve(scheme string, on curve.Name) curve.Name {
	if member.IsECDSA(scheme) {
		return on
	}
	return ""
}

// Title names the curve too, where the scheme leaves a choice.
func Title(scheme string, on curve.Name) string {
	if ShownCurve(scheme, on) == "" {
		return scheme
	}
	return fmt.Sprintf("%s on %s", scheme, on)
}

// Add adds the flags that choose a scheme and the size of a group.
func Add(cmd *cobra.Command, spec *member.KeySpec, defaultMembers int) {
	cmd.Flags().StringVar(&spec.Scheme, "scheme", member.Schemes()[0], "the signing `SCHEME`: "+strings.Join(member.Schemes(), ", "))
	cmd.Flags().IntVar(&spec.Members, "members", defaultMembers, "how many members the group has, `N`, counting its creator")
	cmd.Flags().IntVar(&spec.Threshold, "threshold", 0, "how many members must sign, `T` (default: all)")
	AddCurve(cmd, &spec.Curve)
	cmdline.Complete(cmd, "scheme", member.Schemes()...)
}

// Check completes spec from the flags, and validates it.
func Check(cmd *cobra.Command, spec *member.KeySpec) error {
	spec.Scheme = strings.ToLower(text.Trim(spec.Scheme))
	if !cmd.Flags().Changed("members") && IsForPairs(spec.Scheme) {
		spec.Members = 2
	}
	if cmd.Flags().Changed("threshold") && spec.Threshold == 0 {
		return ZeroThreshold()
	}
	return spec.Check()
}

// IsForPairs reports whether a scheme takes exactly two members.
func IsForPairs(scheme string) bool {
	s, err := schemes.Find(strings.ToLower(text.Trim(scheme)), "")
	return err == nil && s.TwoParty
}

// ZeroThreshold refuses --threshold 0, which would pass for the default.
func ZeroThreshold() error {
	return ui.Fail(ui.Usage, "the threshold is the number of signers needed, so it cannot be 0")
}

// PublicKeyUnder writes a share's key as the signatures of a known scheme take it.
func PublicKeyUnder(scheme string, key []byte) []byte {
	s, _ := schemes.Find(scheme, "")
	return s.PublicKey(key)
}
