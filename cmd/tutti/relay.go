package main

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

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/relay/server"
)

func (a *app) relayCommand() *cobra.Command {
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
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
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
	for _, name := range []string{"listen", "cluster-listen", "routes", "cluster-name", "server-name"} {
		completeFlag(cmd, name)
	}
	must(cmd.MarkFlagDirname("dir"))
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error { return a.runRelay(ctx, config) })
	cmd.AddCommand(a.relayEnlargeCommand(), a.relayPurgeCommand())
	return cmd
}

// defaultRelayDir is "" where no member could find the relay again after a restart.
func (a *app) defaultRelayDir(listen string) (string, error) {
	_, digits, _ := net.SplitHostPort(cmp.Or(listen, server.DefaultListen)) // the server explains a bad address
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || port == 0 {
		return "", nil
	}
	home, err := a.homeDir()
	return filepath.Join(home, fmt.Sprint("relay-", port)), err
}

func (a *app) runRelay(ctx context.Context, config server.Config) (err error) {
	named := config.Dir != ""
	if !named {
		if config.Dir, err = a.defaultRelayDir(config.Listen); err != nil {
			return err
		}
	}
	config.Token, config.Cluster.Secret = os.Getenv("TUTTI_NATS_TOKEN"), os.Getenv("TUTTI_NATS_CLUSTER_SECRET")
	config.Log = slog.New(slog.NewTextHandler(&progressWriter{out: a.out}, nil))
	running, err := server.Start(config)
	switch {
	case errors.Is(err, server.ErrExposed):
		return fail(classUsage, "%w", err).withHint("give --tls-cert and --tls-key, and set TUTTI_NATS_TOKEN (in a cluster also TUTTI_NATS_CLUSTER_SECRET); --insecure does without all of them")
	case errors.Is(err, server.ErrConfig):
		return fail(classUsage, "%w", err).withHint("tutti relay --help has examples")
	case err != nil:
		return fail(classLocal, "%w", err).withHint("each relay needs a --dir and a port of its own; --listen 127.0.0.1:0 picks a free one")
	}
	defer running.Close()
	if config.Dir == "" {
		a.out.progress("On port 0 and without --dir, stored messages last only while the relay runs.")
	} else if !named {
		a.out.progress("Messages are kept in %s.", config.Dir)
	}
	a.out.result(relayListeningEvent{running.URL()})
	<-ctx.Done() // an interrupt is how this command ends
	return nil
}

type relayListeningEvent struct {
	URL string `json:"url"`
}

func (relayListeningEvent) kind() string    { return "listening" }
func (e relayListeningEvent) human() string { return "The relay is at " + e.URL + " (Ctrl-C stops it)" }

func (a *app) showInvitedRelay(address string) {
	a.out.progress("Connecting to %s, which the invite names. No credentials are sent there.", address)
}
