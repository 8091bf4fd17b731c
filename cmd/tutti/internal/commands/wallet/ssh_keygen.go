package wallet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/files"
	"github.com/tutti/tutti/cmd/tutti/internal/kinds"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/show"
	"github.com/tutti/tutti/cmd/tutti/internal/task"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/ssh"
)

const (
	keygenTimeoutVariable = "TUTTI_SSH_TIMEOUT"
	defaultKeygenTimeout  = 24 * time.Hour // approvers may be hours apart
)

// IsSSHKeygenCall recognises how git runs its gpg.ssh.program.
func IsSSHKeygenCall(args []string) bool { return len(args) > 0 && args[0] == "-Y" }

// RunAsSSHKeygen takes the place of ssh-keygen, and returns the exit code.
func RunAsSSHKeygen(ctx context.Context, u *ui.UI, h *local.Home, args []string) int {
	var err error
	if len(args) > 1 && args[1] == "sign" {
		err = h.Explain(keygenSign(ctx, u, h, args[2:]))
	} else {
		openSSH := exec.CommandContext(ctx, "ssh-keygen", args...)
		openSSH.Stdin, openSSH.Stdout, openSSH.Stderr = u.Stdin, u.Stdout, u.Stderr
		if err = openSSH.Run(); openSSH.ProcessState != nil && openSSH.ProcessState.Exited() {
			return openSSH.ProcessState.ExitCode()
		}
		err = ui.Fail(ui.Local, "ssh-keygen: %w", err).WithHint("all but signing needs OpenSSH's ssh-keygen on the PATH")
	}
	if err == nil {
		return u.Exit(nil)
	}
	f := ui.AsFailure(err)
	if f.Class == ui.Timeout && !f.MayBeSigned {
		f.Hint = "start again; " + keygenTimeoutVariable + " sets the wait, such as 72h"
	}
	return u.Exit(f)
}

type keygenRequest struct {
	namespace, keyFile, file string
	timeout                  time.Duration
}

func parseKeygenRequest(args []string) (r keygenRequest, err error) {
	flags := new(cobra.Command).Flags()
	flags.SetOutput(io.Discard)
	flags.StringVarP(&r.namespace, "namespace", "n", "", "")
	flags.StringVarP(&r.keyFile, "key", "f", "", "")
	flags.BoolP("agent", "U", false, "") // git's way to say that the key file is public
	flags.BoolP("quiet", "q", false, "")
	if err = flags.Parse(args); err == nil && (r.namespace == "" || r.keyFile == "" || flags.NArg() > 1) {
		err = errors.New("it needs a namespace, a key and at most one file")
	}
	if err != nil {
		return r, ui.Fail(ui.Usage, "-Y sign: %w", err).WithHint("the form is tutti -Y sign -n NAMESPACE -f KEY.pub FILE")
	}
	r.file = cmp.Or(flags.Arg(0), "-")
	wait := cmp.Or(strings.TrimSpace(os.Getenv(keygenTimeoutVariable)), defaultKeygenTimeout.String())
	if r.timeout, err = time.ParseDuration(wait); err != nil || r.timeout <= 0 {
		return r, ui.Fail(ui.Usage, "%s is %q, and must be a duration such as 30m or 72h", keygenTimeoutVariable, wait)
	}
	return r, nil
}

// keygenSign writes FILE.sig, or signs standard input to standard output.
func keygenSign(ctx context.Context, u *ui.UI, h *local.Home, args []string) error {
	r, err := parseKeygenRequest(args)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	keyText, err := files.ReadText(ctx, u, "-f", r.keyFile, ssh.MaxKeyFileSize)
	if err != nil {
		return err
	}
	publicKey, err := ssh.ParsePublicKey([]byte(keyText))
	if err != nil {
		return ui.Fail(ui.Usage, "-f %s: %w", r.keyFile, err).WithHint("git's user.signingKey must name the line that tutti address KEY prints")
	}
	content, err := files.ReadBytes(ctx, u, "-Y sign", r.file, member.MaxPayloadSize)
	if err != nil {
		return err
	}
	var out string
	if r.file != "-" {
		out = r.file + ".sig"
	}
	if err := files.CheckNew("-Y sign", out); err != nil {
		return err
	}
	signature, err := signOnTerminal(ctx, u, h, publicKey, kinds.SSHPayload(r.namespace, content))
	if err != nil {
		return err
	}
	if out == "" {
		u.Result(show.Signed(*signature.Output))
		return nil
	}
	return files.WriteNew("-Y sign", out, []byte(signature.Output.Text))
}

func signOnTerminal(ctx context.Context, u *ui.UI, h *local.Home, publicKey []byte, p member.Payload) (*member.Signature, error) {
	defer u.UseControllingTerminal()()
	m, err := h.Open(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := m.Keys()
	if err != nil {
		return nil, err
	}
	options := task.Options(u, h, new(task.Flags))
	options.Trace.Request = func(r member.Request) {
		u.ForApproval(show.SummaryLines(*r.Summary))
		u.Progress("Sent request %s, open until %s. The others run: %s", r.ID, show.LocalTime(r.Expires), cmdline.Spell("approve", r.Key))
	}
	for _, key := range keys {
		if key.Group.Purpose == member.PurposeSSH && !key.Left && bytes.Equal(key.PublicKey, publicKey) {
			return m.Sign(ctx, key.Name, p, options)
		}
	}
	return nil, ui.Fail(ui.Usage, "this home has no key for ssh with that public key").
		WithHint("check %s, and that git's user.signingKey names the line that tutti address KEY prints", local.HomeVariable)
}
