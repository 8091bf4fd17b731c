package service

import (
	"context"

	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/webhook"
)

type webhookSettings struct {
	URL     string `toml:"url"`
	URLFile string `toml:"url_file"`
}

func (c *Config) checkWebhook() error {
	switch w := c.file.Webhook; {
	case w == nil:
	case (w.URL == "") == (w.URLFile == ""):
		return c.mistake("webhook", "it needs either url or url_file")
	case w.URL != "":
		_, err := c.webhookURL()
		return err
	}
	return nil
}

// webhookURL is empty unless the file asks for a webhook.
func (c *Config) webhookURL() (string, error) {
	w := c.file.Webhook
	if w == nil {
		return "", nil
	}
	return c.secretURL("webhook.url", w.URLFile, w.URL)
}

// secretURL reads an address that may hold credentials, from a setting or from its twin that ends in _file.
func (c *Config) secretURL(setting, path, otherwise string) (string, error) {
	if path != "" {
		setting += "_file"
	}
	address, err := c.secret(setting, path, otherwise)
	if err != nil {
		return "", err
	}
	if err := webhook.CheckURL(address); err != nil {
		return "", c.mistake(setting, "%v", err)
	}
	return address, nil
}

// startWebhook returns the node's OnHeld, which is nil without an address.
func (s *Service) startWebhook(ctx context.Context, address string) func(*call.Decoded, string, []string) {
	if address == "" {
		return nil
	}
	sender := webhook.New(address, s.log, s.metrics.LostNotice)
	s.busy.Go(func() { sender.Run(ctx) })
	return func(request *call.Decoded, rule string, waitingFor []string) {
		sender.Announce(webhook.Notice{Signer: request.Key.Self, Rule: rule, WaitingFor: waitingFor, Expires: request.Expires})
	}
}
