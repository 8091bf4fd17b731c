package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/member"
)

const (
	homeVariable       = "TUTTI_HOME"
	passphraseVariable = "TUTTI_PASSPHRASE"
	passphraseLimit    = 4 << 10
)

func (a *app) homeDir() (string, error) {
	if dir := cmp.Or(a.home, os.Getenv(homeVariable)); dir != "" {
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			return "", fail(classUsage, "the home %s is a file", dir).withHint("--home names a folder")
		}
		return dir, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fail(classUsage, "there is no default home: %w", err).withHint("name one with --home or %s", homeVariable)
	}
	return filepath.Join(config, "tutti"), nil
}

// openHome unlocks the home, which must exist.
func (a *app) openHome(ctx context.Context) (*member.Member, error) {
	dir, err := a.homeDir()
	if err != nil {
		return nil, err
	}
	if !member.Exists(dir) {
		return nil, fail(classUsage, "%s: %w", dir, member.ErrNoHome).withHint("check --home, or begin with tutti create or tutti join")
	}
	passphrase, err := a.passphrase(ctx, dir, false)
	if err != nil {
		return nil, err
	}
	return member.Open(dir, passphrase)
}

// openOrCreateHome also makes the home, and with it the member's identity.
func (a *app) openOrCreateHome(ctx context.Context) (*member.Member, error) {
	dir, err := a.homeDir()
	if err != nil {
		return nil, err
	}
	if member.Exists(dir) {
		return a.openHome(ctx)
	}
	passphrase, err := a.passphrase(ctx, dir, true)
	if err != nil {
		return nil, err
	}
	m, err := member.OpenOrCreate(dir, passphrase)
	if err == nil {
		a.out.progress("Made a new home in %s. Without it and its passphrase, this member cannot sign.", dir)
	}
	return m, err
}

func (a *app) passphrase(ctx context.Context, dir string, isNew bool) (_ []byte, err error) {
	if a.homePassphrase == nil {
		a.homePassphrase, err = a.findPassphrase(ctx, dir, isNew)
	}
	return a.homePassphrase, err
}

func (a *app) readPassphrase(ctx context.Context, flag, path string) ([]byte, error) {
	saved, err := a.readText(ctx, flag, path, passphraseLimit)
	if err != nil {
		return nil, err
	}
	saved = strings.Trim(saved, "\n")
	if saved == "" || strings.Contains(saved, "\n") {
		return nil, fail(classUsage, "%s: the file must hold the passphrase on one line, and nothing else", flag)
	}
	return []byte(saved), nil
}

// composed spells a passphrase as the vault does, whatever system typed it.
func composed(passphrase []byte) string { return norm.NFC.String(string(passphrase)) }

func (a *app) findPassphrase(ctx context.Context, dir string, isNew bool) ([]byte, error) {
	if a.passphraseFile != "" {
		return a.readPassphrase(ctx, "--passphrase-file", a.passphraseFile)
	}
	// A value read from a file with Windows line ends keeps its carriage return.
	if value := strings.TrimRight(os.Getenv(passphraseVariable), "\r\n"); value != "" {
		return []byte(value), nil
	}
	if !a.canAsk() {
		return nil, fail(classUsage, "the home needs a passphrase, and there is no terminal to ask on").
			withHint("use --passphrase-file or %s", passphraseVariable)
	}
	if !isNew {
		return a.askSecret(ctx, "Passphrase for "+dir+": ")
	}
	return a.choosePassphrase(ctx, "Choose a passphrase for the new home "+dir+": ")
}
