package serve

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/service"
)

func auditCommand(u *ui.UI, h *local.Home) *cobra.Command {
	verify := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check the hash chain of a service's audit log",
		Long: `Check that each entry holds the hash of the one before. Exit code 1 means that
the log has been changed. FILE is by default this home's service's log.

Whoever can write the log can rewrite its end, or all of it. Only a head that was
kept elsewhere shows that: this command prints one, and so does /readyz.`,
		Example: "  tutti audit verify\n  tutti audit verify audit.log --head HASH",
		Args:    cobra.MaximumNArgs(1),
	}
	locate := addLocationFlags(h, verify)
	heads := verify.Flags().StringArray("head", nil, "require an entry with this `HASH`, an earlier head")
	verify.RunE = cmdline.Action(func(ctx context.Context, args []string) error {
		if len(args) == 1 {
			return verifyAudit(ctx, u, args[0], *heads)
		}
		location, err := locate()
		if err != nil {
			return err
		}
		return verifyAudit(ctx, u, location.AuditFile(), *heads)
	})
	return cmdline.WithSubcommands(&cobra.Command{Use: "audit", Short: "Check a service's audit log", Example: verify.Example}, verify)
}

func verifyAudit(ctx context.Context, u *ui.UI, path string, heads []string) error {
	var pinned []string
	for _, head := range heads {
		hash, err := cmdline.ParseHex("--head", head)
		if err != nil {
			return err
		}
		if len(hash) != sha256.Size {
			return ui.Fail(ui.Usage, "--head must have 64 hex digits")
		}
		pinned = append(pinned, ui.Hex(hash).String())
	}
	log, err := files.Open(ctx, u, "the audit log", path)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	e, err := ui.Await(ctx, func() (e auditFields, err error) {
		e.Entries, e.Head, err = service.VerifyAudit(log, pinned...)
		return e, err
	})
	switch {
	case errors.Is(err, service.ErrAuditBroken):
		e.Problem = err.Error()
	case err != nil:
		return err
	case e.Entries == 0:
		e.Problem = "the audit log has no entry, though a service writes one when it starts"
	}
	if e.Valid = e.Problem == ""; !e.Valid {
		u.Result(ui.NewEvent("audit", e, text.Escape(e.Problem)))
		return ui.ErrAnsweredNo
	}
	u.Result(ui.NewEvent("audit", e, fmt.Sprintf("The chain of %d entries is whole. Its head is %s", e.Entries, e.Head)))
	return nil
}

type auditFields struct {
	Valid   bool   `json:"valid"`
	Entries uint64 `json:"entries"`
	Head    string `json:"head"`
	Problem string `json:"problem,omitempty"`
}
