package service

import (
	"context"
	"io"
	"path/filepath"

	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/ledger"
)

// ErrAuditBroken marks an audit log that has been changed.
var ErrAuditBroken = audit.ErrBroken

// A State is the path of a service's state folder. Its methods work whether or not the service runs.
type State string

// AuditFile returns the path of the audit log.
func (s State) AuditFile() string { return filepath.Join(string(s), ledger.AuditFile) }

// Freeze is [Location.Freeze] for the signer that uses this folder.
func (s State) Freeze(key string) error {
	_, err := Location{State: s}.Freeze(context.Background(), key)
	return err
}

// Unfreeze is [Location.Unfreeze] for the signer that uses this folder.
func (s State) Unfreeze(key string) error { return Location{State: s}.Unfreeze(key) }

// VerifyAudit checks a log's hash chain, and that it passes through each pinned head.
func VerifyAudit(log io.Reader, pinned ...string) (entries uint64, head string, err error) {
	end, err := audit.Verify(log, pinned...)
	return end.Entries, end.Hash, err
}
