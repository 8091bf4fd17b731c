package lab

import (
	"context"
	"net"
	"net/http"
	"time"
)

// ServeHTTP answers GET and HEAD with the site's files. To mount the site at
// /lab/, wrap it in http.StripPrefix("/lab", site).
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Serve answers requests until ctx ends, which is no error. It closes listener.
func (s *Site) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:                      s,
		ReadTimeout:                  10 * time.Second,
		WriteTimeout:                 2 * time.Minute, // a module over a slow link
		IdleTimeout:                  time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
	}
	// Shutdown would wait for the spare connections that browsers open, and there is no state to save.
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
