package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

// lockFlags say what opens a backup.
type lockFlags struct{ passphraseFiles, identityFiles []string }

func addLockFlags(cmd *cobra.Command) *lockFlags {
	f := new(lockFlags)
	cmd.Flags().StringArrayVar(&f.passphraseFiles, "backup-passphrase-file", nil, "read a backup's passphrase from `FILE` (default: as the home's)")
	cmd.Flags().StringArrayVar(&f.identityFiles, "identity", nil, "open a backup with the age identity in `FILE`")
	return f
}

// readBackup tries all that was given, and then asks.
func (a *app) readBackup(ctx context.Context, path string, locks *lockFlags) (*member.Backup, error) {
	file, err := a.readBytes(ctx, "FILE", path, member.MaxBackupSize)
	if err != nil {
		return nil, err
	}
	identities, err := a.backupIdentities(ctx, locks)
	if err != nil {
		return nil, err
	}
	open := func(identities ...age.Identity) (*member.Backup, error) {
		// A backup that went through mail or paper is armoured, and may have been saved as any text is.
		if decoded, err := text.Decode(file); err == nil && strings.HasPrefix(strings.TrimSpace(decoded), armor.Header) {
			return member.ReadBackup(armor.NewReader(strings.NewReader(strings.TrimSpace(decoded))), identities...)
		}
		return member.ReadBackup(bytes.NewReader(file), identities...)
	}
	backup, err := (*member.Backup)(nil), error(fail(classUsage, "%w", member.ErrBackupLocked))
	if len(identities) > 0 {
		backup, err = open(identities...)
	}
	if errors.Is(err, member.ErrBackupLocked) && a.canAsk() {
		var passphrase []byte
		if passphrase, err = a.askSecret(ctx, "Passphrase for "+path+": "); err == nil {
			backup, err = open(passphraseIdentities(passphrase)...)
		}
	}
	if errors.Is(err, member.ErrBackupLocked) {
		return nil, fail(classUsage, "%s: %w", path, member.ErrBackupLocked).withHint("give its passphrase with --backup-passphrase-file, or its age identity with --identity")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return backup, nil
}

func (a *app) backupIdentities(ctx context.Context, locks *lockFlags) (identities []age.Identity, err error) {
	for _, path := range locks.identityFiles {
		saved, err := a.readText(ctx, "--identity", path, 64<<10)
		if err != nil {
			return nil, err
		}
		parsed, err := age.ParseIdentities(strings.NewReader(saved))
		if err != nil {
			return nil, fail(classUsage, "--identity: %s holds no age identity", path)
		}
		identities = append(identities, parsed...)
	}
	for _, path := range locks.passphraseFiles {
		passphrase, err := a.readPassphrase(ctx, "--backup-passphrase-file", path)
		if err != nil {
			return nil, err
		}
		identities = append(identities, passphraseIdentities(passphrase)...)
	}
	if a.homePassphrase != nil || a.passphraseFile != "" || os.Getenv(passphraseVariable) != "" {
		passphrase, err := a.passphrase(ctx, "", false)
		return append(identities, passphraseIdentities(passphrase)...), err
	}
	return identities, nil
}

// passphraseIdentities is empty for an empty passphrase.
func passphraseIdentities(passphrase []byte) []age.Identity {
	identity, err := age.NewScryptIdentity(composed(passphrase))
	if err != nil {
		return nil
	}
	return []age.Identity{identity}
}
