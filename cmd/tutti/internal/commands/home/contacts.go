package home

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/directory"
)

// addressBook is tutti contacts.
type addressBook struct {
	u *ui.UI
	h *local.Home
}

func contactsCommand(u *ui.UI, h *local.Home) *cobra.Command {
	b := addressBook{u, h}
	return cmdline.WithSubcommands(&cobra.Command{
		Use:   "contacts",
		Short: "Keep your own names for addresses",
		Long: `A summary shows a contact's name beside its address, and warns of an address that
only looks like a contact's. The book is encrypted in this home, and is in its backups.`,
		Example: "  tutti contacts add Alice ADDRESS\n  tutti contacts import safe-address-book.csv\n  tutti contacts list",
	}, b.addCommand(), b.removeCommand(), b.listCommand(), b.importCommand(), b.exportCommand())
}

func addChainFlag(cmd *cobra.Command, usage string) *string {
	chain := cmd.Flags().String("chain", "", usage)
	cmdline.Complete(cmd, "chain", "ethereum", "bitcoin", "bitcoin:signet", "solana")
	return chain
}

func (b addressBook) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add NAME ADDRESS",
		Short: "Give an address a name, or a new one",
		Long: `Take the address from its owner, never from a request. An Ethereum address gets its
name on every chain, unless --chain names one. Name the chain of a contract, such
as a Safe: on another chain, someone else may have that address.`,
		Example: "  tutti contacts add Alice ADDRESS\n  tutti contacts add 'Team Safe' ADDRESS --chain 1",
		Args:    cobra.ExactArgs(2),
	}
	chain := addChainFlag(cmd, "the `CHAIN`, such as 1, ethereum, bitcoin:signet or solana (default: by the address)")
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		contact, err := directory.Contact{Name: args[0], Chain: *chain, Address: args[1]}.Normalize()
		if err != nil {
			return ui.Fail(ui.Usage, "%w", err).WithHint("the name comes first, and then the address")
		}
		if err = b.store(ctx, contact); err == nil {
			b.show("contact", contact)
		}
		return err
	})
	return cmd
}

func (b addressBook) store(ctx context.Context, contacts ...directory.Contact) error {
	m, err := b.h.Open(ctx)
	if err != nil {
		return err
	}
	renamed, err := m.AddContacts(contacts...)
	for _, old := range renamed {
		b.u.Progress("Renamed %s on %s, which was called %s.", old.Address, old.Chain, old.Name)
	}
	return err
}

func (b addressBook) open(ctx context.Context) (*member.Member, []directory.Contact, error) {
	m, err := b.h.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	contacts, err := m.Contacts()
	return m, contacts, err
}

func (b addressBook) show(event string, contacts ...directory.Contact) {
	for _, c := range contacts {
		line := fmt.Sprintf("%-16s %s  %s", c.Chain, c.Address, c.Name)
		b.u.Result(ui.NewEvent(event, ui.Fields{"name": c.Name, "chain": c.Chain, "address": c.Address}, text.Escape(line)))
	}
}

func (b addressBook) removeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove NAME|ADDRESS",
		Short:   "Remove every entry with that name or address",
		Example: "  tutti contacts remove Alice\n  tutti contacts remove ADDRESS --chain 10",
		Args:    cmdline.OneArgument("NAME or ADDRESS"),
	}
	chain := addChainFlag(cmd, "remove only the entries for this `CHAIN`")
	cmd.RunE = cmdline.BoundedAction(func(ctx context.Context, args []string) error {
		m, contacts, err := b.open(ctx)
		if err != nil {
			return err
		}
		contacts = slices.DeleteFunc(contacts, func(c directory.Contact) bool { return !c.Is(args[0]) || *chain != "" && !c.IsOn(*chain) })
		if len(contacts) == 0 {
			return ui.Fail(ui.Usage, "the address book has no such entry for %s", text.Quote(args[0])).WithHint("tutti contacts list shows them")
		}
		if err = m.RemoveContacts(contacts...); err == nil {
			b.u.Progress("Removed:")
			b.show("contact_removed", contacts...)
		}
		return err
	})
	return cmd
}

func (b addressBook) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the contacts, by name",
		Example: "  tutti contacts list --json",
		RunE: cmdline.BoundedAction(func(ctx context.Context, _ []string) error {
			_, contacts, err := b.open(ctx)
			if b.show("contact", contacts...); err == nil && len(contacts) == 0 {
				b.u.Progress("The address book is empty. Begin with: tutti contacts add NAME ADDRESS")
			}
			return err
		}),
	}
}

type contactsFields struct {
	Count int    `json:"count"`
	File  string `json:"file,omitempty"`
	Text  string `json:"text,omitempty"`
}

func (b addressBook) importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Add the contacts in a CSV file, such as Safe{Wallet} exports",
		Long: `The file has the columns address and name, and may have chainId. If one row has
a mistake, nothing is added. An address that is in the book gets the file's name.`,
		Example: "  tutti contacts import safe-address-book.csv",
		Args:    cmdline.OneArgument("FILE"),
		RunE: cmdline.BoundedAction(func(ctx context.Context, args []string) error {
			saved, err := files.ReadBytes(ctx, b.u, "FILE", args[0], directory.MaxCSVSize)
			if err != nil {
				return err
			}
			contacts, err := directory.ParseCSV(saved)
			if err != nil {
				return ui.Fail(ui.Usage, "%s: %w", args[0], err).WithHint("nothing was added; correct the file, and import it again")
			}
			if err = b.store(ctx, contacts...); err == nil {
				b.u.Result(ui.NewEvent("contacts", contactsFields{Count: len(contacts)}, fmt.Sprintf("Contacts imported: %d", len(contacts))))
			}
			return err
		}),
	}
}

func (b addressBook) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export [FILE]",
		Short:   "Write the contacts as CSV to a new file, or print them",
		Example: "  tutti contacts export contacts.csv",
		Args:    cobra.MaximumNArgs(1),
		RunE: cmdline.BoundedAction(func(ctx context.Context, args []string) error {
			_, contacts, err := b.open(ctx)
			if err != nil {
				return err
			}
			table := directory.FormatCSV(contacts)
			if len(args) == 0 || args[0] == "" || args[0] == "-" {
				lines := ui.Folded(strings.Split(strings.TrimSuffix(string(table), "\n"), "\n"), nil)
				b.u.Result(ui.NewEvent("contacts", contactsFields{Count: len(contacts), Text: string(table)}, strings.Join(lines, "\n")))
				return nil
			}
			if err = files.CheckNew("FILE", args[0]); err == nil {
				err = files.WriteNew("FILE", args[0], table)
			}
			if err == nil {
				b.u.Result(ui.NewEvent("contacts", contactsFields{Count: len(contacts), File: args[0]}, fmt.Sprintf("Contacts exported: %d", len(contacts))))
			}
			return err
		}),
	}
}
