package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/nameflag"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/directory"
)

func namesCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "names",
		Short: "Show or set where this home finds descriptors and token names",
		Long: `Show the folder of ERC-7730 descriptors and the token list that this home remembers,
and all that it passes over in them. Both are read anew by each command, and
change only the words of a summary. Use your own copies, never a requester's.`,
		Example: "  tutti names\n  tutti names --registry ./registry --tokens tokens.json\n  tutti names --forget registry",
	}
	flags := nameflag.Add(u, h, cmd)
	forget := cmd.Flags().StringSlice("forget", nil, "forget these `PATHS`: registry, tokens or both")
	cmdline.Complete(cmd, "forget", "registry", "tokens")
	cmd.MarkFlagsMutuallyExclusive("forget", "registry")
	cmd.MarkFlagsMutuallyExclusive("forget", "tokens")
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, _ []string) error {
		m, err := h.Open(ctx)
		if err == nil && len(*forget) > 0 {
			err = forgetNameFiles(m, *forget)
		}
		if err != nil {
			return err
		}
		names, err := flags.Load(m)
		if err == nil {
			err = flags.Remember(m)
		}
		if err != nil {
			return err
		}
		files, err := m.NameFiles()
		if err != nil {
			return ui.AsFailure(err).WithHint("tutti names --forget registry,tokens writes that record anew")
		}
		report := names.Check()
		u.Result(namesEvent(files, report))
		if err := cmp.Or(report.RegistryErr, report.TokensErr); err != nil {
			return ui.Fail(ui.Local, "%w", err).WithHint("the home still remembers it: put it back, name another, or use --forget")
		}
		return nil
	})
	return cmd
}

func forgetNameFiles(m *member.Member, which []string) error {
	files, err := m.NameFiles()
	if err != nil && !errors.Is(err, member.ErrDamaged) {
		return err
	}
	for _, name := range which {
		switch name {
		case "registry":
			files.Registry = ""
		case "tokens":
			files.Tokens = ""
		default:
			return ui.Fail(ui.Usage, "--forget takes registry or tokens, not %s", text.Quote(name))
		}
	}
	return m.SetNameFiles(files)
}

type namesFields struct {
	Registry    string   `json:"registry,omitempty"`
	Tokens      string   `json:"tokens,omitempty"`
	KnownTokens int      `json:"known_tokens"`
	PassedOver  []string `json:"passed_over"`
}

func namesEvent(files directory.Files, report directory.Report) ui.Event {
	e := namesFields{Registry: files.Registry, Tokens: files.Tokens, KnownTokens: report.Tokens, PassedOver: []string{}}
	human := fmt.Sprintf("registry      %s\ntoken list    %s\nknown tokens  %d",
		text.Escape(cmp.Or(e.Registry, "none")), text.Escape(cmp.Or(e.Tokens, "none")), e.KnownTokens)
	for _, reason := range report.PassedOver {
		e.PassedOver = append(e.PassedOver, reason.Error())
		human += "\npassed over   " + text.Escape(reason.Error())
	}
	return ui.NewEvent("names", e, human)
}
