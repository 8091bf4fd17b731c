package group

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/stage"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/member"
)

const (
	// demoMessage has 32 bytes, the one length that btcec's verifier takes.
	demoMessage = "Tutti: many keys, one signature."
	// demoNames also limits the group: each process needs 64 MiB to unlock its home.
	demoNames = "alice bob carol dave erin frank grace heidi ivan judy ken laura mike nina oscar peggy"
)

func demoCommand(u *ui.UI) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a group make a key and sign",
		Long: `Run create, join, sign and approve as real processes in a temporary folder. Each
member has its own encrypted home and holds only its own secret. The signature is
then checked with other people's code, such as btcec. Nothing is kept.`,
		Example: "  tutti demo\n  tutti demo --scheme dkls23 --threshold 2\n  tutti demo --scheme frost-ed25519 --threshold 3 --members 5 --message hello --json",
	}
	spec := member.KeySpec{Name: "treasury", As: "alice"}
	schemeflag.Add(cmd, &spec, 3)
	message := messageflag.Add(cmd, member.MaxPayloadSize).OrDigest(cmd)
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, _ []string) (err error) {
		names := strings.Fields(demoNames)
		if spec.Members > len(names) {
			return ui.Fail(ui.Usage, "the demo runs at most %d members, not %d", len(names), spec.Members)
		}
		if err := schemeflag.Check(cmd, &spec); err != nil {
			return err
		}
		p := member.Message([]byte(demoMessage))
		if message.IsGiven() {
			if p, err = messageflag.ReadPayload(ctx, u, message, new(messageflag.Path)); err != nil {
				return err
			}
		}
		if p.Prehashed && !member.IsECDSA(spec.Scheme) {
			return schemeflag.DigestNeedsECDSA(spec.Scheme)
		}
		return demo(ctx, u, spec, names[:spec.Members], p)
	})
	return cmd
}

func demo(ctx context.Context, u *ui.UI, spec member.KeySpec, names []string, p member.Payload) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s, err := stage.New(ctx, u, program)
	if err != nil {
		return err
	}
	defer s.Close()

	u.Progress("1. %d members make one key. Each is a process with its own encrypted home;", len(names))
	u.ProgressLines([]string{"   all that they share is a folder, which sees only encrypted envelopes.", ""})
	args := []string{"create", spec.Name, "--scheme", spec.Scheme, "--members", strconv.Itoa(spec.Members)}
	if spec.Curve != "" {
		args = append(args, "--curve", string(spec.Curve))
	}
	if spec.Threshold != 0 {
		args = append(args, "--threshold", strconv.Itoa(spec.Threshold))
	}
	key, err := s.Generate(names, args, func(int) []string { return []string{"join", "-"} })
	if err != nil {
		return err
	}
	u.Progress("")
	u.Result(key)

	u.ProgressLines([]string{"", fmt.Sprintf("2. %s asks for a signature, which takes %d of the %d. No secret leaves its process.", names[0], key.Threshold, key.Members), ""})
	signature, err := s.Sign(spec.Name, names[:key.Threshold], p)
	if err != nil {
		return err
	}
	valid, verifier := verifyIndependently(key, p, signature.Signature)
	if !valid {
		return ui.Fail(ui.Local, "%s rejects the signature %s", verifier, signature.Signature)
	}
	u.Progress("")
	u.Result(signature)
	u.ProgressLines([]string{"", fmt.Sprintf("3. That is an ordinary signature, and %s accepts it.", verifier)})
	return nil
}

func verifyIndependently(key show.KeyEvent, p member.Payload, signature []byte) (valid bool, by string) {
	if !member.IsECDSA(key.Scheme) {
		return independent.Verify(key.Scheme, key.PublicKey, p.Data, signature)
	}
	digest := sha256.Sum256(p.Data)
	if p.Prehashed {
		digest = [32]byte(p.Data)
	}
	return independent.VerifyECDSA(string(key.Curve), key.PublicKey, digest, signature)
}
