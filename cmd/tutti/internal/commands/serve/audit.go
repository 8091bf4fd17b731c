package serve

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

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
		Use:   "verify [FILE...]",
		Short: "Check the hash chain of a service's audit log",
		Long: `Check that each entry holds the hash of the one before. Exit code 1 means that
the log has been changed. FILE is by default this home's service's log.

The files that were rotated out of FILE and lie beside it are checked with it,
compressed by gzip or not. Name any others too. If the oldest have been deleted,
the answer says at which entry the check began. A gap is an error.

Whoever can write the log can rewrite its end, or all of it. Only a head that was
kept elsewhere shows that: this command prints one, and so does /readyz.`,
		Example: "  tutti audit verify\n  tutti audit verify audit.log --head HASH\n  tutti audit verify audit.log archive/audit.log*",
		Args:    cobra.ArbitraryArgs,
	}
	locate := addLocationFlags(h, verify)
	heads := verify.Flags().StringArray("head", nil, "require an entry with this `HASH`, an earlier head")
	verify.RunE = cmdline.Action(func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			return verifyAudit(ctx, u, args, *heads)
		}
		location, err := locate()
		if err != nil {
			return err
		}
		return verifyAudit(ctx, u, []string{location.AuditFile()}, *heads)
	})
	return cmdline.WithSubcommands(&cobra.Command{Use: "audit", Short: "Check a service's audit log", Example: verify.Example}, verify)
}

func verifyAudit(ctx context.Context, u *ui.UI, paths, heads []string) error {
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
	report, err := checkChain(ctx, u, paths, pinned)
	e := auditFields{Entries: report.Last, Head: report.Head}
	if report.First > 1 || report.Files > 1 {
		e.First, e.Files = report.First, report.Files
	}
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
	u.Result(ui.NewEvent("audit", e, describeChain(report)))
	return nil
}

func checkChain(ctx context.Context, u *ui.UI, paths, pinned []string) (service.AuditReport, error) {
	const what = "the audit log"
	if !slices.ContainsFunc(paths, isNoFile) {
		report, err := ui.Await(ctx, func() (service.AuditReport, error) { return service.VerifyAuditFiles(paths, pinned...) })
		if _, ok := errors.AsType[*fs.PathError](err); ok {
			err = files.Failure(what, err)
		}
		return report, err
	}
	if len(paths) > 1 {
		return service.AuditReport{}, ui.Fail(ui.Usage, "%s is not a regular file", paths[slices.IndexFunc(paths, isNoFile)]).WithHint("name files, or one pipe alone")
	}
	log, err := files.Open(ctx, u, what, paths[0])
	if err != nil {
		return service.AuditReport{}, err
	}
	defer func() { _ = log.Close() }()
	return ui.Await(ctx, func() (r service.AuditReport, err error) {
		r.Last, r.Head, err = service.VerifyAudit(log, pinned...)
		return r, err
	})
}

// isNoFile holds for a pipe or a folder, but not for a log that has been moved away.
func isNoFile(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.Mode().IsRegular()
}

func describeChain(r service.AuditReport) string {
	var where string
	if r.Files > 1 {
		where = fmt.Sprintf(" in %d files", r.Files)
	}
	if r.First > 1 {
		return fmt.Sprintf("The entries before %d are gone, and were not checked.\nThe chain of the entries %d to %d%s is whole. Its head is %s", r.First, r.First, r.Last, where, r.Head)
	}
	return fmt.Sprintf("The chain of %d entries%s is whole. Its head is %s", r.Last, where, r.Head)
}

type auditFields struct {
	Valid   bool   `json:"valid"`
	Entries uint64 `json:"entries"`
	Head    string `json:"head"`
	// These two are left out for one file that has the whole chain.
	First   uint64 `json:"first,omitempty"`
	Files   int    `json:"files,omitempty"`
	Problem string `json:"problem,omitempty"`
}
