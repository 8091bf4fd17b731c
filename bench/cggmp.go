package main

import (
	"runtime"
	"sync"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/signature/ecdsa"
)

// knownPrimes are a holder's four. A benchmark's keys protect nothing.
func knownPrimes(holder, count int) (primes []*safeprime.Prime) {
	for i := range count {
		prime, _ := safeprime.Restore(custody.Grant(), fixedprimes.Bytes(4*holder+i)) // the size is right
		primes = append(primes, prime)
	}
	return primes
}

// onAllCores is for work outside the timing.
type onAllCores struct{ ceremony.Protocol }

func spreading(session ceremony.Session) ceremony.Session {
	session.Spread = func(_ string, steps int, do func(int)) error {
		var all sync.WaitGroup
		for step := range steps {
			all.Go(func() { do(step) })
		}
		all.Wait()
		return nil
	}
	return session
}

func (p onAllCores) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	return p.Protocol.Round(spreading(session), round, in)
}

func (p onAllCores) Finish(session ceremony.Session, in []ceremony.Message) error {
	return p.Protocol.Finish(spreading(session), in)
}

func runUntimed(parties ...ceremony.Protocol) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.NumCPU()))
	var spread []ceremony.Protocol
	for _, party := range parties {
		spread = append(spread, onAllCores{party})
	}
	_, err := runProtocol(spread)
	return err
}

// paillierContest times one run of a protocol in each sample, against E.
func paillierContest(samples int, newParties func(run int) []ceremony.Protocol) (*contest, error) {
	c, err := protocolContest(1, newParties)
	if err != nil {
		return nil, err
	}
	c.samples = samples
	c.yardstick, err = exponentiation()
	return c, err
}

func cggmpSetups(shares []*share.Share) (parties []ceremony.Protocol) {
	for holder, own := range shares {
		parties = append(parties, cggmp.NewSetup(own, knownPrimes(holder, cggmp.PrimesPerHolder)))
	}
	return parties
}

func cggmpAux() (*contest, error) {
	const samples = 3
	groups, err := dealGroups(samples, 3)
	if err != nil {
		return nil, err
	}
	return paillierContest(samples, func(run int) []ceremony.Protocol { return cggmpSetups(groups[run%samples]) })
}

var cggmpSigners = sync.OnceValues(func() (signers []*cggmp.Signer, err error) {
	groups, err := dealGroups(1, 3)
	if err != nil {
		return nil, err
	}
	setups := cggmpSetups(groups[0])
	err = runUntimed(setups...)
	for _, setup := range setups {
		signers = append(signers, setup.(*cggmp.Setup).Signer())
	}
	return signers, err
})

// presignings contains a quorum's runs by their number. One row spends what the other has made.
var presignings = map[int][]ceremony.Protocol{}

func newPresignings(signers []*cggmp.Signer, run int) (parties []ceremony.Protocol) {
	for _, holder := range pairFor(run) {
		parties = append(parties, signers[holder].NewPresigning(pairFor(run), nil))
	}
	presignings[run] = parties
	return parties
}

const cggmpSamples = 15

func cggmpPresign() (*contest, error) {
	signers, err := cggmpSigners()
	if err != nil {
		return nil, err
	}
	return paillierContest(cggmpSamples, func(run int) []ceremony.Protocol { return newPresignings(signers, run) })
}

func cggmpOnline() (*contest, error) {
	signers, err := cggmpSigners()
	if err != nil {
		return nil, err
	}
	stock := func(run int) error {
		if presignings[run] != nil {
			return nil
		}
		return runUntimed(newPresignings(signers, run)...)
	}
	c, err := protocolContest(1, func(run int) (parties []ceremony.Protocol) {
		message := randomBlocks(1)[0]
		for place, holder := range pairFor(run) {
			made := presignings[run][place].(*cggmp.Presigning).Presignature()
			parties = append(parties, signers[holder].NewCompletion(made, pairFor(run), nil, ecdsa.SHA256, message[:]))
		}
		return parties
	})
	if err != nil {
		return nil, err
	}
	c.samples, c.check = cggmpSamples, func(sample int) error { return stock(sample + 1) }
	return c, stock(0)
}
