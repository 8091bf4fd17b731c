package service

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/internal/testkit/freeport"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/service/api"
)

func TestSignersHostAClusterAndLoseOne(t *testing.T) {
	sweep.Slow(t)
	g := &group{Stage: clitest.New(t)}
	for _, name := range []string{"notary", "hot"} {
		g.members = g.CreateKey(member.KeySpec{Name: name, Scheme: "frost-ed25519", Threshold: 2, Members: 3}, member.Options{})
	}
	g.CreateKey(member.KeySpec{Name: "coins", Scheme: "frost-bip340", Purpose: member.PurposeBitcoin, Threshold: 2, Members: 3}, member.Options{})
	_, g.key, _ = ed25519.GenerateKey(nil)
	g.write("token", rpcToken)
	g.write("cluster-secret", "for the routes alone, and no member")
	g.makeCertificate()
	var routes []string
	for range g.members {
		routes = append(routes, freeport.Address(t).String())
	}
	var signers []*Service
	client := &api.Client{Caller: "backend", Key: g.key}
	for i, own := range routes {
		signers = append(signers, g.start(i, fmt.Sprintf(`relay.token_file = "token"
			relay.ca = "cert.pem"
			[relay.server]
			listen = "127.0.0.1:0"
			cert = "cert.pem"
			key = "key.pem"
			cluster = { listen = %q, routes = ["%s"], secret_file = "cluster-secret", ca = "cert.pem" }`, own, strings.Join(routes, `", "`))))
		client.Nodes = append(client.Nodes, signers[i].URL)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for _, id := range []string{"with three", "with two"} {
		_, err := client.Sign(ctx, api.Request{ID: id, Key: "notary", Payload: "hello"})
		g.Check(err)
		g.Check(signers[0].Close(ctx))
	}
}
