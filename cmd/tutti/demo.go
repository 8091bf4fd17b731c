package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/crypto/independent"
	"github.com/tutti/tutti/member"
)

const (
	// demoMessage has 32 bytes, the one length that btcec's verifier takes.
	demoMessage = "Tutti: many keys, one signature."
	demoKey     = "treasury"
	// demoNames also limits the group: each process needs 64 MiB to unlock its home.
	demoNames = "alice bob carol dave erin frank grace heidi ivan judy ken laura mike nina oscar peggy"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a group make a key and sign",
		Long: `Run create, join, sign and approve as real processes in a temporary folder. Each
member has its own encrypted home and holds only its own secret. The signature is
then checked with other people's code, such as btcec. Nothing is kept.`,
		Example:           "  tutti demo\n  tutti demo --scheme dkls23 --threshold 2\n  tutti demo --scheme frost-ed25519 --threshold 3 --members 5 --message hello --json",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	spec := member.KeySpec{Name: demoKey, As: "alice"}
	addSchemeFlags(cmd, &spec, 3)
	messageFlags := addMessageFlags(cmd, member.MaxPayloadSize).orDigest(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, _ []string) (err error) {
		names := strings.Fields(demoNames)
		if spec.Members > len(names) {
			return fail(classUsage, "the demo runs at most %d members, not %d", len(names), spec.Members)
		}
		if err := checkSchemeFlags(cmd, &spec); err != nil {
			return err
		}
		payload := member.Message([]byte(demoMessage))
		if messageFlags.isGiven() {
			if payload, err = a.readPayload(ctx, messageFlags, new(pathFlag)); err != nil {
				return err
			}
		}
		if payload.Prehashed && !member.IsECDSA(spec.Scheme) {
			return errDigestNeedsECDSA(spec.Scheme)
		}
		return a.demo(ctx, spec, names[:spec.Members], payload)
	})
	return cmd
}

func (a *app) demo(ctx context.Context, spec member.KeySpec, names []string, payload member.Payload) error {
	s, err := a.newStage(ctx)
	if err != nil {
		return err
	}
	defer s.close()

	a.out.progress("1. %d members make one key. Each is a process with its own encrypted home;", len(names))
	a.out.progressLines([]string{"   all that they share is a folder, which sees only encrypted envelopes.", ""})
	key, err := demoFounding(s, spec, names)
	if err != nil {
		return err
	}
	a.out.progress("")
	a.out.result(key)

	a.out.progressLines([]string{"", fmt.Sprintf("2. %s asks for a signature, which takes %d of the %d. No secret leaves its process.", names[0], key.Threshold, key.Members), ""})
	signature, err := demoSigning(s, names[:key.Threshold], payload)
	if err != nil {
		return err
	}
	valid, verifier := verifyIndependently(key, payload, signature.Signature)
	if !valid {
		return fail(classLocal, "%s rejects the signature %s", verifier, signature.Signature)
	}
	a.out.progress("")
	a.out.result(signature)
	a.out.progressLines([]string{"", fmt.Sprintf("3. That is an ordinary signature, and %s accepts it.", verifier)})
	return nil
}

func verifyIndependently(key groupKeyEvent, payload member.Payload, signature []byte) (valid bool, by string) {
	if !member.IsECDSA(key.Scheme) {
		return independent.Verify(key.Scheme, key.PublicKey, payload.Data, signature)
	}
	digest := sha256.Sum256(payload.Data)
	if payload.Prehashed {
		digest = [32]byte(payload.Data)
	}
	return independent.VerifyECDSA(string(key.Curve), key.PublicKey, digest, signature)
}

func demoFounding(s *stage, spec member.KeySpec, names []string) (key groupKeyEvent, err error) {
	args := []string{"create", demoKey, "--scheme", spec.Scheme, "--members", strconv.Itoa(spec.Members)}
	if spec.Curve != "" {
		args = append(args, "--curve", string(spec.Curve))
	}
	if spec.Threshold != 0 {
		args = append(args, "--threshold", strconv.Itoa(spec.Threshold))
	}
	cast := []*actor{s.start(names[0], "", append(args, "--as", names[0], "--via", "mailbox")...)}
	invite, err := expect[inviteEvent](cast[0])
	if err != nil {
		return key, err
	}
	for _, name := range names[1:] {
		cast = append(cast, s.start(name, invite.Invite, "join", "-", "--as", name))
	}
	return agree(cast, func(a, b groupKeyEvent) bool {
		return bytes.Equal(a.PublicKey, b.PublicKey) && a.Fingerprint == b.Fingerprint
	})
}

func demoSigning(s *stage, names []string, payload member.Payload) (signatureEvent, error) {
	message := payload.Data
	args := []string{"sign", demoKey, "--message", string(message)}
	if payload.Prehashed {
		args = []string{"sign", demoKey, "--digest-hex", hex.EncodeToString(payload.Data)}
	} else if quoted := strconv.Quote(string(message)); len(message) > 80 || quoted != `"`+string(message)+`"` {
		args = []string{"sign", demoKey, "--file", "message"}
		if err := os.WriteFile(filepath.Join(s.dir, "message"), message, 0o600); err != nil {
			return signatureEvent{}, err
		}
	}
	cast := []*actor{s.start(names[0], "", args...)}
	for _, name := range names[1:] {
		cast = append(cast, s.start(name, "", "approve", demoKey))
	}
	return agree(cast, func(a, b signatureEvent) bool { return bytes.Equal(a.Signature, b.Signature) })
}

// agree waits for every actor to end, and returns the event that all printed.
func agree[E event](cast []*actor, same func(a, b E) bool) (first E, err error) {
	for i, actor := range cast {
		e, err := expect[E](actor)
		if err = cmp.Or(err, actor.wait()); err != nil {
			return first, err
		}
		if i == 0 {
			first = e
		} else if !same(first, e) {
			return first, fail(classLocal, "%s and %s printed a different %s", cast[0].name, actor.name, e.kind())
		}
	}
	return first, nil
}
