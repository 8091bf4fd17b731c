package node

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/ledger"
)

func about(call ledger.Call, f frame) frame {
	r := sure(parse(call))
	f.Request, f.Content = r.id[:], r.content[:]
	return f
}

// push proposes and starts an attempt with alice, and returns the kinds of her replies.
func (c *cluster) push(from int, call ledger.Call, ballot uint64) (replies []kind) {
	c.intercept(func(p *packet) {
		if p.from == alice && p.to == from && (p.Kind != kindVote || p.Vote == voteYes) {
			replies = append(replies, p.Kind)
		}
	})
	c.inject(from, alice, about(call, frame{Kind: kindPropose, Ballot: 1, Call: &call}))
	c.inject(from, alice, about(call, frame{Kind: kindStart, Ballot: ballot, Signers: []int{alice, carol}, Shares: c.key.Transcript, Envelopes: [][]byte{{0}}}))
	synctest.Wait()
	c.intercept(nil)
	return replies
}

func TestACorruptLeaderInventsNoRequest(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice)
		good, ballot := callFor(c.transfer("id", unit), time.Minute), ballotAt(time.Now())|carol
		forged := signed(good)
		_ = forged.Sign(caller, ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32)), time.Now().Add(time.Minute))
		for name, call := range map[string]ledger.Call{
			"forged":  {Authorization: forged.Authorization, Body: good.Body},
			"altered": {Authorization: good.Authorization, Body: callFor(c.transfer("id", 2*unit), time.Minute).Body},
			"expired": callFor(c.transfer("old", unit), -time.Second),
			"denied":  callFor(c.transfer("huge", 2e9), time.Minute),
		} {
			if replies := c.push(carol, call, ballot); slices.Contains(replies, kindVote) || slices.Contains(replies, kindPromise) {
				c.Errorf("%s: %v", name, replies)
			}
		}
		if replies := c.push(dave, good, ballot); slices.Contains(replies, kindVote) || slices.Contains(replies, kindPromise) {
			c.Errorf("a non-member gets %v", replies)
		}
		for _, bad := range []uint64{math.MaxUint64>>placeBits<<placeBits | carol, ballot - carol + bob} {
			if replies := c.push(carol, good, bad); !slices.Equal(replies, []kind{kindVote, kindAbort}) {
				c.Errorf("ballot %d gets %v", bad, replies)
			}
		}
		if replies := c.push(carol, good, ballot); !slices.Contains(replies, kindPromise) {
			c.Errorf("an honest request gets %v", replies)
		}
	})
}

func TestTheHighestBallotBlocksNoRequest(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice, bob)
		r := c.transfer("id", unit)
		c.push(carol, callFor(r, time.Minute), ballotAt(time.Now().Add(maxSkew-time.Microsecond))|carol)
		c.mustSign(bob, r)
	})
}

func TestAnExpiredCallVetoesNothing(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice, bob)
		r := c.transfer("id", unit)
		old := callFor(r, -time.Second)
		c.inject(carol, alice, about(old, frame{Kind: kindPropose, Call: &old, Denial: &ledger.Denial{Rule: "mine"}}))
		synctest.Wait()
		c.mustSign(alice, r)
	})
}

func TestACorruptPeerInventsNoSpend(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.config.Rules = rulesWith(2 * unit)
		c.start(alice, bob)
		genuine, now := callFor(c.transfer("genuine", unit), time.Hour), time.Now().UnixMilli()
		invented := ledger.Call{Authorization: genuine.Authorization, Body: callFor(c.transfer("invented", unit), time.Hour).Body}
		spends := []ledger.Spend{
			{At: 0, Call: genuine}, // dated back, to hide it
			{At: now, Call: invented},
			{At: math.MaxInt64, Call: genuine},
			{At: now, Call: callFor(c.transfer("genuine", unit), time.Minute)},
			{At: now, Call: callFor(c.transfer("never allowed", 2e9), time.Hour)},
		}
		for round := range byte(3) {
			c.inject(carol, alice, frame{Kind: kindSpends, Ledger: [16]byte{round}, Spends: spends, Through: 5})
			c.inject(dave, alice, frame{Kind: kindSpends, Spends: []ledger.Spend{{At: now, Call: callFor(c.transfer("a stranger's", unit), time.Hour)}}, Through: 1})
			time.Sleep(5 * time.Second)
		}
		c.reload(c.config.Rules)
		c.mustSign(alice, c.transfer("the rest", unit))
		c.wantError(c.ask(alice, c.transfer("more", unit)), api.CodeDenied, "300000 of coin")
	})
}

func TestTwoHonestNodesSignWhateverTheThirdSends(t *testing.T) {
	junk := bytes.Repeat([]byte{1}, 64)
	for name, alter := range map[string]func(*packet){
		"chosen junk":      func(p *packet) { p.Kind, p.Signatures = kindChosen, junk },
		"accepted junk":    func(p *packet) { p.Accepted, p.Signatures = math.MaxUint64, junk },
		"promised junk":    onKind(kindPromise, func(p *packet) { p.Accepted, p.Signatures = math.MaxUint64, junk }),
		"a huge rival":     onKind(kindPromise, func(p *packet) { p.Kind, p.Accepted = kindAbort, math.MaxUint64 }),
		"early acceptance": onKind(kindPromise, func(p *packet) { p.Kind = kindAccepted }),
		"no acceptance":    onKind(kindAccepted, func(p *packet) { p.copies = 0 }),
		"a denial":         onKind(kindVote, func(p *packet) { p.Vote, p.Denial = voteDenied, &ledger.Denial{Signer: "bob"} }),
		"a conflict":       onKind(kindVote, func(p *packet) { p.Vote = voteConflict }),
		"endless spends":   func(p *packet) { p.Last = math.MaxUint64 },
		"junk envelopes":   func(p *packet) { p.Envelopes = [][]byte{junk, {}} },
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, solanaKey, func(c *cluster) {
				c.startAll()
				c.intercept(func(p *packet) {
					if p.from == carol {
						alter(p)
					} else {
						p.delay = time.Millisecond // so that carol is picked
					}
				})
				c.mustSign(alice, c.transfer("id", unit))
			})
		})
	}
}

func onKind(kind kind, alter func(*packet)) func(*packet) {
	return func(p *packet) {
		if p.Kind == kind {
			alter(p)
		}
	}
}

func TestAPeerThatKeepsASignatureToItselfIsPassedOver(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.config.Deadline = time.Minute
		c.startAll()
		c.intercept(func(p *packet) {
			if p.from != carol {
				p.delay = time.Millisecond
			} else if p.Kind == kindRun || p.Kind == kindAccepted || p.Kind == kindPromise && len(p.Signatures) > 0 {
				p.copies = 0
			}
		})
		c.mustSign(alice, c.transfer("id", unit))
	})
}

// FuzzFrames sends alice what carol likes, about a request that alice is leading with her.
func FuzzFrames(f *testing.F) {
	for kind := range kindPresignAbort + 2 {
		f.Add(wire.Marshal(frame{
			Kind: kind, Vote: voteYes, Signers: []int{-1, 99}, Envelopes: [][]byte{{1}}, Signatures: []byte{1}, Key: solanaKey.Name,
			Call: &ledger.Call{}, Denial: &ledger.Denial{}, Spends: []ledger.Spend{{}}, After: math.MaxUint64, Through: math.MaxUint64,
		}))
	}
	f.Add([]byte{0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		withCluster(t, solanaKey, func(c *cluster) {
			c.start(alice, carol)
			var start frame
			c.intercept(onKind(kindStart, func(p *packet) { start, c.cut[carol] = p.frame, true }))
			r := c.transfer("id", unit)
			wait := c.begin(alice, r)
			synctest.Wait()
			c.intercept(nil)
			c.lines[carol][alice] <- timedMessage{message: bytes.Clone(data)} // the receiver decrypts in place
			c.lines[carol][alice] <- timedMessage{message: seal(carol, alice, append([]byte{frameVersion}, data...))}
			if f := (frame{}); wire.Unmarshal(data, &f) == nil {
				f.Request, f.Content, f.Ballot = start.Request, start.Content, start.Ballot+f.Ballot
				c.inject(carol, alice, f)
			}
			synctest.Wait()
			c.start(bob)
			c.wantSigned(r, wait())
		})
	})
}

func TestAnExpiredCallTakesNoRoom(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		c.start(alice, bob)
		old := callFor(c.transfer("old", unit), -time.Second)
		c.inject(carol, alice, about(old, frame{Kind: kindPropose, Call: &old}))
		c.inject(carol, alice, about(old, frame{Kind: kindStart, Ballot: ballotAt(time.Now()) | carol, Signers: []int{alice, carol}}))
		if record := c.record(alice, "old"); record.Promised != 0 || len(c.nodes[alice].workers) > 0 {
			c.Errorf("alice keeps %d workers, and %+v", len(c.nodes[alice].workers), record)
		}
	})
}

func liveHeap() int {
	synctest.Wait()
	runtime.GC()
	runtime.GC() // for what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAPeerParksNoLargeFrames(t *testing.T) {
	const requests, size = 8, 2 << 20
	junk := make([]byte, size)
	for name, park := range map[string]func(*packet){
		"in a vote": func(p *packet) {
			if p.Kind == kindVote {
				p.Envelopes = [][]byte{junk}
			}
		},
		"as signatures": func(p *packet) {
			if p.Kind == kindPromise {
				p.Signatures, p.Envelopes = junk, nil
			}
		},
		"ahead of an attempt": func(p *packet) {
			if p.Kind == kindPromise {
				p.Ballot, p.Envelopes = math.MaxUint64, [][]byte{junk}
			}
		},
		"ahead of presigning": func(p *packet) {
			if p.Kind == kindPromise {
				p.Kind, p.Envelopes = kindPresignRun, [][]byte{junk}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			withCluster(t, wideKey, func(c *cluster) {
				c.start(alice, bob, carol)
				before := liveHeap()
				c.intercept(func(p *packet) {
					if p.from == carol && p.to == alice {
						park(p)
					} else if p.Kind == kindPromise {
						p.copies = 0
					}
				})
				for i := range requests {
					c.begin(alice, c.transfer(fmt.Sprint(i), unit))
				}
				time.Sleep(time.Second)
				if grown := liveHeap() - before; grown > requests*size/2 {
					c.Errorf("the heap has grown by %d MiB", grown>>20)
				}
			})
		})
	}
}
