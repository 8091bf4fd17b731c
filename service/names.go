package service

import (
	"log/slog"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/payload/directory"
)

func (c *Config) nameFiles() directory.Files {
	return directory.Files{Registry: c.resolve(c.file.Registry), Tokens: c.resolve(c.file.Tokens)}
}

func (c *Config) checkNames() error {
	switch report := directory.New(nil, c.nameFiles()).Check(); {
	case report.RegistryErr != nil:
		return c.mistake("registry", "%v", report.RegistryErr)
	case report.TokensErr != nil:
		return c.mistake("tokens", "%v", report.TokensErr)
	}
	return nil
}

// rememberNames leaves the paths in the home, where its operator's commands find them when they
// show a held request. No rule depends on a name, so a file that is missing stops no signer.
func (c *Config) rememberNames(h *home.Home, log *slog.Logger) error {
	files := c.nameFiles()
	if files == (directory.Files{}) {
		return nil
	}
	if err := c.checkNames(); err != nil {
		log.Warn("held requests are shown without some names", "error", err)
	}
	earlier, _ := h.NameFiles() // a damaged record is written anew
	return h.SetNameFiles(files.Or(earlier))
}
