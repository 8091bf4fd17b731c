package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/service"
)

// shutdownGrace is how long the requests in flight may take after a signal.
const shutdownGrace = 20 * time.Second

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Sign unattended, for callers over HTTP and under a policy",
		Long: `Run this member as a signing service until it is interrupted or --timeout has
passed. Every member of the group runs one, with a configuration of its own.

SIGHUP reloads callers and rules, and keeps the old ones if the file has a mistake.
SIGTERM lets the requests in flight finish. Logs are JSON lines on standard error.`,
		Example: `  tutti serve --init --config tutti.toml
  tutti serve --config tutti.toml --check
  tutti serve --config tutti.toml --passphrase-file passphrase.txt`,
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	path := cmd.Flags().String("config", "", "the service's TOML `FILE`")
	check := cmd.Flags().Bool("check", false, "check the configuration, its files and its keys, without listening")
	starting := cmd.Flags().Bool("init", false, "write a commented starting file to --config, or print it")
	cmd.MarkFlagsMutuallyExclusive("check", "init")
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		switch {
		case *starting && *path == "":
			a.out.result(configEvent{Text: service.StartingConfig()})
			return nil
		case *starting:
			return a.writeStartingConfig(*path)
		case *path == "":
			return fail(classUsage, "tutti serve needs --config").withHint("tutti serve --init --config FILE writes one to start from")
		}
		return a.serviceFailure(a.serve(ctx, *path, *check))
	})
	return cmd
}

func (a *app) writeStartingConfig(path string) error {
	err := checkNewFile("--config", path)
	if err == nil {
		err = writeNewFile("--config", path, []byte(service.StartingConfig()))
	}
	if err == nil {
		a.out.result(configEvent{File: path})
	}
	return err
}

func (a *app) serviceFailure(err error) error {
	if errors.Is(err, service.ErrNoSuchKey) {
		return fail(classUsage, "%w", err).withHint("tutti keys lists the names")
	}
	if errors.Is(err, service.ErrConfig) {
		return fail(classUsage, "%w", err).withHint("tutti serve --init prints a commented example")
	}
	return a.memberFailure(err)
}

// loadServiceConfig ranks the file below the flags, and above the environment.
func (a *app) loadServiceConfig(path string) (*service.Config, error) {
	config, err := service.LoadConfig(path)
	if err != nil {
		return nil, err
	}
	a.home, a.passphraseFile = cmp.Or(a.home, config.Home), cmp.Or(a.passphraseFile, config.PassphraseFile)
	if config.State == "" {
		config.State, err = a.defaultState()
	}
	return config, err
}

func (a *app) defaultState() (string, error) {
	home, err := a.homeDir()
	return filepath.Join(home, "service"), err
}

func (a *app) serve(ctx context.Context, path string, onlyCheck bool) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	config, err := a.loadServiceConfig(path)
	if err != nil {
		return err
	}
	m, err := a.openHome(ctx)
	if err != nil {
		return err
	}
	if onlyCheck {
		if err = config.Check(m); err == nil {
			a.out.result(configEvent{File: path, Checked: true})
		}
		return err
	}
	log := slog.New(slog.NewJSONHandler(a.out.stderr, &slog.HandlerOptions{Level: config.LogLevel}))
	running, err := service.Start(config, m, log)
	if err != nil {
		return err
	}
	defer holdHeapFloor()()
	a.out.result(serviceListeningEvent{running.URL, running.EthereumURL, running.RelayURL})
	for {
		select {
		case <-hangups:
			if config, err = service.LoadConfig(path); err == nil {
				err = running.Reload(config)
			}
			if err != nil {
				log.Error("keeping the old callers and rules", "error", err)
			}
		case <-ctx.Done():
			log.Info("stopping")
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
			defer cancel()
			return running.Close(grace)
		}
	}
}

type configEvent struct {
	File    string `json:"file,omitempty"`
	Text    string `json:"text,omitempty"`
	Checked bool   `json:"checked,omitempty"`
}

func (configEvent) kind() string { return "config" }

func (e configEvent) human() string {
	switch {
	case e.Checked:
		return "No mistake found in " + text.Escape(e.File)
	case e.File != "":
		return "Wrote " + text.Escape(e.File) + ". It allows nothing until it has a caller and a rule."
	}
	return strings.TrimSpace(e.Text)
}

type serviceListeningEvent struct {
	URL      string `json:"url"`
	Ethereum string `json:"ethereum,omitempty"`
	Relay    string `json:"relay,omitempty"`
}

func (serviceListeningEvent) kind() string { return "listening" }

func (e serviceListeningEvent) human() string {
	line := fmt.Sprintf("The service is at %s (Ctrl-C stops it)", e.URL)
	if e.Ethereum != "" {
		line += "\nEthereum JSON-RPC is at " + e.Ethereum
	}
	if e.Relay != "" {
		line += "\nThe relay is at " + e.Relay
	}
	return line
}
