package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/cmdline"
	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/relay/server"
)

func relayCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "relay",
		Short: "Run a NATS server through which members reach each other",
		Long: `Run a relay until it is interrupted or --timeout has passed. Members give its
address to --via. It holds messages for those who come later, for 7 days by
default, and can neither read nor forge them. No member can delete them.

On an address other than loopback it needs TLS, and either a token in
$TUTTI_NATS_TOKEN or client certificates. Members set the same variable, and
$TUTTI_NATS_CA if the certificate is from a private authority.

Three relays form a cluster that survives the loss of one. They know each other
by $TUTTI_NATS_CLUSTER_SECRET or by --cluster-ca. Members list all three
addresses, separated by commas.`,
		Example: `  tutti relay --dir ./relay
  tutti relay --listen 0.0.0.0:4222 --dir ./relay --tls-cert cert.pem --tls-key key.pem
  tutti relay --listen 127.0.0.1:4221 --dir ./one --cluster-listen 127.0.0.1:6221 --routes 127.0.0.1:6222,127.0.0.1:6223`,
	}
	var config server.Config
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", server.DefaultListen, "serve at `ADDR`, as HOST:PORT; port 0 picks a free one")
	flags.StringVar(&config.Dir, "dir", "", "keep messages in `DIR` (default: relay-PORT in the home; with port 0, only while it runs)")
	flags.StringVar(&config.CertFile, "tls-cert", "", "the relay's certificate, a PEM `FILE`")
	flags.StringVar(&config.KeyFile, "tls-key", "", "that certificate's key, a PEM `FILE`")
	flags.StringVar(&config.CAFile, "client-ca", "", "require client certificates from the authority in `FILE`")
	flags.BoolVar(&config.Insecure, "insecure", false, "serve other machines without TLS or credentials. Risk: whoever reaches the relay can watch and fill it, and whoever reaches --cluster-listen can empty it")
	flags.StringVar(&config.Cluster.Listen, "cluster-listen", "", "meet the cluster's other relays at `ADDR`")
	flags.StringSliceVar(&config.Cluster.Routes, "routes", nil, "the --cluster-listen `ADDRS` of the others")
	flags.StringVar(&config.Cluster.Name, "cluster-name", "", "the cluster's `NAME` (default: tutti)")
	flags.StringVar(&config.Cluster.ServerName, "server-name", "", "this relay's `NAME` in the cluster, which --dir keeps from the first start (default: from the host's name and --cluster-listen)")
	flags.StringVar(&config.Cluster.CAFile, "cluster-ca", "", "require of the others certificates from the authority in `FILE`")
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error { return runRelay(ctx, u, h, config) })
	cmd.AddCommand(relayEnlargeCommand(u, h), relayPurgeCommand(u, h))
	return cmd
}

// defaultRelayDir is "" where no member could find the relay again after a restart.
func defaultRelayDir(h *local.Home, listen string) (string, error) {
	_, digits, _ := net.SplitHostPort(cmp.Or(listen, server.DefaultListen)) // the server explains a bad address
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 {
		return "", nil
	}
	home, err := h.Dir()
	return filepath.Join(home, fmt.Sprint("relay-", port)), err
}

func runRelay(ctx context.Context, u *ui.UI, h *local.Home, config server.Config) (err error) {
	named := config.Dir != ""
	if !named {
		if config.Dir, err = defaultRelayDir(h, config.Listen); err != nil {
			return err
		}
	}
	config.Token, config.Cluster.Secret = os.Getenv("TUTTI_NATS_TOKEN"), os.Getenv("TUTTI_NATS_CLUSTER_SECRET")
	config.Log = slog.New(slog.NewTextHandler(u.ProgressWriter(), nil))
	running, err := server.Start(config)
	switch {
	case errors.Is(err, server.ErrExposed):
		return ui.Fail(ui.Usage, "%w", err).WithHint("give --tls-cert and --tls-key, and set TUTTI_NATS_TOKEN (in a cluster also TUTTI_NATS_CLUSTER_SECRET); --insecure does without all of them")
	case errors.Is(err, server.ErrConfig):
		return ui.Fail(ui.Usage, "%w", err).WithHint("tutti relay --help has examples")
	case err != nil:
		return ui.Fail(ui.Local, "%w", err).WithHint("each relay needs a --dir and a port of its own; --listen 127.0.0.1:0 picks a free one")
	}
	defer running.Close()
	if config.Dir == "" {
		u.Progress("On port 0 and without --dir, stored messages last only while the relay runs.")
	} else if !named {
		u.Progress("Messages are kept in %s.", config.Dir)
	}
	u.Result(ui.NewEvent("listening", ui.Fields{"url": running.URL()}, "The relay is at "+running.URL()+" (Ctrl-C stops it)"))
	<-ctx.Done() // an interrupt is how this command ends
	return nil
}

// storeAction adds the flags that find a running relay, and prints its space after a change.
func storeAction(u *ui.UI, h *local.Home, cmd *cobra.Command, change func(ctx context.Context, dir string) (server.Space, error)) {
	dir := cmd.Flags().String("dir", "", "the running relay's `DIR` (default: relay-4222 in the home)")
	path := cmd.Flags().String("config", "", "the relay is hosted by the service with this `FILE`")
	cmd.MarkFlagsMutuallyExclusive("dir", "config")
	cmd.RunE = cmdline.Action(func(ctx context.Context, _ []string) error {
		dir, err := storeDir(h, *dir, *path)
		if err != nil {
			return err
		}
		space, err := change(ctx, dir)
		switch {
		case errors.Is(err, server.ErrNotRunning):
			return ui.Fail(ui.Usage, "%w", err).WithHint("give the --dir of a running tutti relay, or the --config of a running tutti serve")
		case errors.Is(err, server.ErrSmaller):
			return ui.Fail(ui.Usage, "%w", err).WithHint("--gib is the new size in all; tutti relay purge frees the disk")
		case err == nil:
			line := fmt.Sprintf("The relay holds %.1f MiB of its %.1f MiB.", float64(space.Used)/(1<<20), float64(space.Limit)/(1<<20))
			u.Result(ui.NewEvent("relay_space", spaceFields(space), line))
		}
		return err
	})
}

func storeDir(h *local.Home, dir, configFile string) (string, error) {
	switch {
	case dir != "":
		return dir, nil
	case configFile == "":
		return defaultRelayDir(h, server.DefaultListen)
	}
	config, err := loadServiceConfig(h, configFile)
	if err != nil {
		return "", ui.Fail(ui.Usage, "%w", err).WithHint("--dir works without the file: it is relay in the service's state folder")
	}
	return config.RelayDir(), nil
}

func relayEnlargeCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enlarge --gib N",
		Short: "Give a running relay more room for messages",
		Long: `Give a running relay more room for messages. Run it on the relay's host, as its
user; in a cluster, on any one host. The new size lasts across restarts.`,
		Example: "  tutti relay enlarge --gib 4 --dir ./relay\n  tutti relay enlarge --gib 4 --config tutti.toml",
	}
	gib := cmd.Flags().Uint32("gib", 0, "the new size, `N` GiB in all")
	cmdline.Must(cmd.MarkFlagRequired("gib"))
	storeAction(u, h, cmd, func(ctx context.Context, dir string) (server.Space, error) {
		return server.Enlarge(ctx, dir, int64(*gib)<<30)
	})
	return cmd
}

func relayPurgeCommand(u *ui.UI, h *local.Home) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "purge --older-than DURATION",
		Short: "Delete a running relay's old messages",
		Long: `Delete a running relay's old messages, as if they had expired. Run it on the
relay's host, as its user; in a cluster, on any one host.

A saved task sends its messages again with tutti resume. A member that has
finished, or that waits without --detach, does not, so an open request that is
older than DURATION may have to be made again. No key is lost.`,
		Example: "  tutti relay purge --older-than 24h --dir ./relay\n  tutti relay purge --older-than 0 --config tutti.toml",
	}
	age := cmd.Flags().Duration("older-than", 0, "keep the messages of the last `DURATION`; 0 keeps none")
	cmdline.Complete(cmd, "older-than", "1h", "24h")
	cmdline.Must(cmd.MarkFlagRequired("older-than"))
	storeAction(u, h, cmd, func(ctx context.Context, dir string) (server.Space, error) {
		if *age < 0 {
			return server.Space{}, ui.Fail(ui.Usage, "--older-than may not be negative").WithHint("24h keeps the last day's messages")
		}
		return server.Purge(ctx, dir, time.Now().Add(-*age))
	})
	return cmd
}

type spaceFields struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}
