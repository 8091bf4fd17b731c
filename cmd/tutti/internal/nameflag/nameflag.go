// Package nameflag has --registry and --tokens, and joins them with what the home knows.
package nameflag

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/directory"
)

// maxReasons keeps a whole registry's problems from pushing a summary off the screen.
const maxReasons = 3

// Flags name the signer's own files.
type Flags struct {
	u     *ui.UI
	h     *local.Home
	cmd   *cobra.Command
	given directory.Files
}

// Add adds both flags.
func Add(u *ui.UI, h *local.Home, cmd *cobra.Command) *Flags {
	f := &Flags{u: u, h: h, cmd: cmd}
	cmd.Flags().StringVar(&f.given.Registry, "registry", "", "your own folder of ERC-7730 descriptors and token lists, `DIR`; the home remembers it")
	cmd.Flags().StringVar(&f.given.Tokens, "tokens", "", "your own token list, a JSON `FILE`; the home remembers it")
	cmdline.Must(cmd.MarkFlagDirname("registry"))
	return f
}

// IsGiven reports whether either flag was used.
func (f *Flags) IsGiven() bool {
	return f.cmd.Flags().Changed("registry") || f.cmd.Flags().Changed("tokens")
}

// OpenUnasked returns the home if its names matter and it opens without a question, and else nil.
func (f *Flags) OpenUnasked(ctx context.Context) *member.Member {
	dir, err := f.h.Dir()
	if err != nil || !member.Exists(dir) || !f.IsGiven() && !home.HasNames(dir) {
		return nil
	}
	if !f.h.HasPassphrase() {
		f.u.Progress("The home stays locked, so it neither gives nor remembers names. Name a KEY to open it.")
		return nil
	}
	m, err := f.h.Open(ctx)
	if err != nil {
		f.u.Progress("The home neither gives nor remembers names: %v.", err)
		return nil
	}
	return m
}

// Directory returns the flags' files together with the names of m, which may be nil. It has m remember those files.
func (f *Flags) Directory(m *member.Member) (*directory.Directory, error) {
	names, err := f.Load(m)
	if err != nil || !f.IsGiven() {
		return names, err
	}
	if m != nil {
		if err := f.Remember(m); err != nil {
			f.u.Progress("This home cannot remember where those names are: %v.", err)
		}
	}
	reasons := names.Check().PassedOver
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		f.u.Progress("Passed over %.500s.", reason)
	}
	if len(reasons) > maxReasons {
		f.u.Progress("Passed over %d more, which tutti names lists.", len(reasons)-maxReasons)
	}
	return names, nil
}

// Load is [Flags.Directory] without remembering, and without a word of what is passed over.
func (f *Flags) Load(m *member.Member) (_ *directory.Directory, err error) {
	for flag, path := range map[string]*string{"registry": &f.given.Registry, "tokens": &f.given.Tokens} {
		if !f.cmd.Flags().Changed(flag) {
			continue
		}
		if *path == "" {
			return nil, ui.Fail(ui.Usage, "--%s is empty", flag).WithHint("tutti names --forget %s makes the home forget it", flag)
		}
		if *path, err = filepath.Abs(*path); err != nil {
			return nil, err
		}
	}
	contacts, earlier := f.known(m)
	names := directory.New(contacts, f.given.Or(earlier))
	switch {
	case f.given.Registry != "" && names.Check().RegistryErr != nil:
		return nil, ui.Fail(ui.Usage, "%w", names.Check().RegistryErr).WithHint("--registry names a folder of ERC-7730 descriptors")
	case f.given.Tokens != "" && names.Check().TokensErr != nil:
		return nil, ui.Fail(ui.Usage, "%w", names.Check().TokensErr).WithHint("--tokens names a JSON file in the Token Lists format")
	}
	return names, nil
}

// Remember stores the flags' paths, which [Flags.Load] has checked.
func (f *Flags) Remember(m *member.Member) error {
	earlier, _ := m.NameFiles() // a damaged record is written anew
	if f.given.Or(earlier) == earlier {
		return nil
	}
	err := m.SetNameFiles(f.given.Or(earlier))
	if err == nil {
		f.u.Progress("This home now remembers where those names are. tutti names shows that, and can forget it.")
	}
	return err
}

// known does without a damaged record, since names are not needed to sign.
func (f *Flags) known(m *member.Member) ([]directory.Contact, directory.Files) {
	if m == nil {
		return nil, directory.Files{}
	}
	contacts, contactsErr := m.Contacts()
	files, filesErr := m.NameFiles()
	for _, err := range []error{contactsErr, filesErr} {
		if err != nil {
			f.u.Progress("Some names are missing: %v.", err)
		}
	}
	return contacts, files
}
