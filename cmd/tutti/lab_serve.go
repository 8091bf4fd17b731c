package main

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
)

// labAddress is fixed because a browser keeps a learner's progress by port.
const labAddress = "127.0.0.1:7327"

func (a *app) serveLab(ctx context.Context, address string, chosen, open bool) error {
	// Before the build, so that a wrong address costs no wait.
	listener, err := a.listenForLab(address, chosen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	site, err := a.loadLab(ctx)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // an interrupt is how this command ends
	}
	if err != nil {
		return err
	}
	page := a.announceLab(listener.Addr().(*net.TCPAddr))
	if open {
		go func() {
			if err := openBrowser(page); err != nil {
				a.out.progress("No browser opened (%v). Open the address yourself.", err)
			}
		}()
	}
	return site.Serve(ctx, listener)
}

// listenForLab falls back to a free port, unless the user chose the address.
func (a *app) listenForLab(address string, chosen bool) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return nil, fail(classUsage, "--listen %q is not HOST:PORT with a port up to 65535", address).withHint("for example: --listen %s", labAddress)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil && !chosen {
		a.out.progress("Port %s is taken, so the lab uses another, where your browser has no saved progress.", port)
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, fail(classLocal, "%w", err).withHint("--listen 127.0.0.1:0 picks a free port")
	}
	return listener, nil
}

// announceLab prints the page's address and returns it.
func (a *app) announceLab(bound *net.TCPAddr) string {
	if !bound.IP.IsLoopback() {
		a.out.progress("Warning: %s is not a loopback address. Other machines can reach the lab, over plain HTTP.", bound)
	}
	page := url.URL{Scheme: "http", Host: bound.String(), Path: "/"}
	if bound.IP.IsUnspecified() {
		page.Host = net.JoinHostPort("127.0.0.1", strconv.Itoa(bound.Port))
	}
	a.out.result(labListeningEvent{page.String()})
	return page.String()
}

type labListeningEvent struct {
	URL string `json:"url"`
}

func (labListeningEvent) kind() string    { return "listening" }
func (e labListeningEvent) human() string { return "The lab is at " + e.URL + " (Ctrl-C stops it)" }
