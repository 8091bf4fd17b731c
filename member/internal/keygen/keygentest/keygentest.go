// Package keygentest makes a group for the tests of the packages that use its key.
package keygentest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/passcost"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/internal/home/vault"
	"github.com/tutti/tutti/internal/home/work"
	"github.com/tutti/tutti/member/internal/keygen"
	"github.com/tutti/tutti/member/internal/task"
)

// Group returns the homes of a new group on secp256k1, and the second one's key.
func Group(t testing.TB, scheme string, threshold, size int) ([]*home.Home, *home.Key) {
	passcost.Lower()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var homes []*home.Home
	for range size {
		h, err := home.Open(t.TempDir(), []byte("correct horse"), vault.OpenOrCreate)
		if err != nil {
			t.Fatal(err)
		}
		homes = append(homes, h)
	}
	var joiners errgroup.Group
	options := task.Options{Yes: true, Via: t.TempDir()}
	options.Trace.Invite = func(text string) {
		for i, h := range homes[1:] {
			joiners.Go(func() error {
				invite, _ := roster.ParseInvite(text)
				_, err := keygen.Join(ctx, h, keygen.Newcomer{Invite: invite, As: fmt.Sprint("m", i+1)}, task.Options{Yes: true})
				return err
			})
		}
	}
	o := roster.Offer{Name: "key", Scheme: scheme, Curve: curve.Secp256k1, Purpose: work.Message, Threshold: threshold, Seats: size, Creator: "m0"}
	_, err := keygen.Create(ctx, homes[0], o, nil, nil, options)
	err = errors.Join(err, joiners.Wait())
	k, loadErr := homes[1].Key(o.Name)
	if err := errors.Join(err, loadErr); err != nil {
		t.Fatal(err)
	}
	return homes, k
}
