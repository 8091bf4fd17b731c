// Package raftlog is one ordered log among fixed voters, on etcd's Raft. It has no goroutine and
// no clock. Whoever drives it commits the ledger before sending what [Log.Flush] gives.
package raftlog

import (
	"crypto/sha256"
	"fmt"
	"io"
	stdlog "log"
	"math"
	"math/rand/v2"
	"strings"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/tutti/tutti/service/internal/ledger"
)

const (
	// MaxEntrySize has room for the largest call, and for its signatures.
	MaxEntrySize   = 2 << 20
	maxMessageSize = 256 << 10
	maxUnsettled   = 64 << 20
	// keptBytes bounds the applied entries that stay, as [Config.Kept] does their number.
	keptBytes = 16 << 20
)

// The timers, in ticks.
const (
	heartbeatTicks = 2
	// electionTicks is the least silence of a leader that starts an election. Without one, a quarter is enough.
	electionTicks = 10
)

// Config names the log and its voters.
type Config struct {
	Store *ledger.Ledger
	// Name begins the log's keys in the ledger. Seed begins its chain of hashes.
	Name, Seed [32]byte
	// Self is this signer's place among so many Voters.
	Self, Voters int
	// Kept is how many applied entries stay, at least, for voters who are behind.
	Kept   int
	Random *rand.Rand
}

// A Point is the log up to an entry.
type Point struct {
	_           struct{} `cbor:",toarray"`
	Index, Term uint64
	Hash        [32]byte
}

type state struct {
	_                   struct{} `cbor:",toarray"`
	Term, Vote, Applied uint64
	// Base is the last entry that has been compacted away.
	Base Point
}

// A Log is not safe for concurrent use.
type Log struct {
	Config
	node    *raft.RawNode
	storage *raft.MemoryStorage
	state   state
	saved   state
	// points has the base and each applied entry after it, and size their bytes.
	points    []Point
	size      int
	committed []*pb.Entry
	outbox    []Outgoing

	ticks, campaignAt int
	proposals
	gap
	// Faults counts the panics of Raft that a peer's message has caused despite the checks.
	Faults int
}

// An Outgoing is a message for the voter at a place.
type Outgoing struct {
	To int
	Message
}

func raftID(place int) uint64 { return uint64(place) + 1 }

func stateKey(name [32]byte) string { return "log " + string(name[:]) }

func (l *Log) entryKey(index uint64) string { return string(l.Name[:]) + ledger.Number(index) }

// Open resumes the log that the ledger has under the name, or begins it.
func Open(config Config) *Log {
	l := &Log{Config: config, storage: raft.NewMemoryStorage(), proposals: proposals{waiting: map[[32]byte]*proposal{}}}
	if !l.Store.Get(ledger.State, stateKey(l.Name), &l.saved) {
		l.state = state{Term: 1, Applied: 1, Base: Point{Index: 1, Term: 1, Hash: l.Seed}}
	} else {
		l.state = l.saved
	}
	l.points = []Point{l.state.Base}
	_ = l.storage.ApplySnapshot(l.snapshot(l.state.Base)) // it is empty
	index := l.state.Base.Index
	ledger.Scan(l.Store, ledger.Entries, l.entryKey(index+1), false, func(key string, e *Entry) bool {
		if index++; key != l.entryKey(index) {
			return false
		}
		stored := e.forRaft(index)
		if _ = l.storage.Append([]*pb.Entry{stored}); index <= l.state.Applied {
			l.pass(stored)
		}
		return true
	})
	l.state.Applied = l.Applied().Index // less only in a damaged ledger, which commits nothing
	l.startRaft()
	if l.postpone(); l.Self == 0 && l.state.Term == 1 {
		l.campaign()
	}
	return l
}

func (l *Log) snapshot(at Point) *pb.Snapshot {
	voters := &pb.ConfState{AutoLeave: new(false)}
	for place := range l.Voters {
		voters.Voters = append(voters.Voters, raftID(place))
	}
	return &pb.Snapshot{Data: at.Hash[:], Metadata: &pb.SnapshotMetadata{Index: &at.Index, Term: &at.Term, ConfState: voters}}
}

// quiet leaves out Raft's chatter, and keeps its panics.
type quiet struct{ *raft.DefaultLogger }

func (quiet) Infof(string, ...any)    {}
func (quiet) Warningf(string, ...any) {}

func (l *Log) startRaft() {
	_ = l.storage.SetHardState(&pb.HardState{Term: new(l.state.Term), Vote: new(l.state.Vote), Commit: new(l.state.Applied)})
	l.committed = nil
	l.node, _ = raft.NewRawNode(&raft.Config{ // it panics instead of failing
		ID: raftID(l.Self), Storage: l.storage, Applied: l.state.Applied, PreVote: true,
		// Tick starts elections itself, also against a leader who is there but leaves calls out.
		ElectionTick: math.MaxInt32 / 4, HeartbeatTick: heartbeatTicks,
		MaxSizePerMsg: maxMessageSize, MaxInflightMsgs: 256, MaxInflightBytes: 8 << 20, MaxUncommittedEntriesSize: maxUnsettled,
		DisableProposalForwarding: true, Logger: quiet{&raft.DefaultLogger{Logger: stdlog.New(io.Discard, "", 0)}},
	})
}

// Erase removes a log from the ledger, and returns the entries that it had not applied.
func Erase(store *ledger.Ledger, name [32]byte) (unapplied []Entry) {
	unapplied = Unapplied(store, name)
	ledger.Scan(store, ledger.Entries, string(name[:]), false, func(key string, _ *Entry) bool {
		isOurs := strings.HasPrefix(key, string(name[:]))
		if isOurs {
			store.Delete(ledger.Entries, key)
		}
		return isOurs
	})
	store.Delete(ledger.State, stateKey(name))
	return unapplied
}

// Unapplied returns the stored entries that were not known to be committed at the last [Log.Flush].
func Unapplied(store *ledger.Ledger, name [32]byte) (entries []Entry) {
	var s state
	store.Get(ledger.State, stateKey(name), &s)
	ledger.Scan(store, ledger.Entries, string(name[:])+ledger.Number(s.Applied+1), false, func(key string, e *Entry) bool {
		isOurs := strings.HasPrefix(key, string(name[:]))
		if isOurs {
			entries = append(entries, *e)
		}
		return isOurs
	})
	return entries
}

// Leader returns a place, or -1.
func (l *Log) Leader() int { return int(l.node.BasicStatus().Lead) - 1 }

// Term is the latest that this voter knows.
func (l *Log) Term() uint64 { return l.state.Term }

// Applied is how far the log has been handed over.
func (l *Log) Applied() Point { return l.points[len(l.points)-1] }

func (l *Log) last() uint64 {
	index, _ := l.storage.LastIndex() // it cannot fail in memory
	return index
}

// Contradicts reports whether a voter in some term cannot have applied the same log.
func (l *Log) Contradicts(theirs Point, term uint64) bool {
	if base := l.points[0].Index; theirs.Index >= base && theirs.Index <= l.Applied().Index {
		return theirs != l.points[theirs.Index-base]
	}
	return theirs.Index > l.last() && term <= l.state.Term && l.Leader() == l.Self
}

// Tick counts one step of time.
func (l *Log) Tick() {
	l.ticks++
	l.node.Tick()
	if isIgnored := l.ageProposals(); l.Leader() != l.Self && (l.ticks >= l.campaignAt || isIgnored) {
		l.campaign()
	}
	l.absorb()
}

func (l *Log) campaign() {
	_ = l.node.Campaign() // it fails only for a message from a peer
	l.postpone()
	l.absorb()
}

func (l *Log) postpone() {
	patience := electionTicks
	if l.Leader() < 0 {
		patience = electionTicks / 4
	}
	l.campaignAt = l.ticks + patience + l.Random.IntN(max(patience, 2*l.Voters))
}

// step falls back on what is stored if Raft panics.
func (l *Log) step(m *pb.Message) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			l.Faults++
			err = fmt.Errorf("raft: %v", cause)
			l.startRaft()
		}
	}()
	err = l.node.Step(m)
	l.absorb()
	return err
}

// absorb takes all that Raft has ready. Nothing of it leaves this process before the ledger is committed.
func (l *Log) absorb() {
	for l.node.HasReady() {
		ready := l.node.Ready()
		if !raft.IsEmptyHardState(ready.HardState) {
			l.state.Term, l.state.Vote = ready.GetTerm(), ready.GetVote()
		}
		if !raft.IsEmptySnap(ready.Snapshot) {
			l.leap(ready.Snapshot)
		}
		if before := l.last(); len(ready.Entries) > 0 {
			_ = l.storage.Append(ready.Entries) // it cannot fail in memory
			l.deleteEntries(l.last()+1, before)
		}
		for _, e := range ready.Entries {
			l.Store.Put(ledger.Entries, l.entryKey(e.GetIndex()), Entry{Term: e.GetTerm(), Data: e.Data})
		}
		l.committed = append(l.committed, ready.CommittedEntries...)
		l.node.Advance(ready)
		for _, m := range ready.Messages {
			l.outbox = append(l.outbox, Outgoing{int(m.GetTo()) - 1, fromRaft(m)})
			if m.GetType() == pb.MsgSnap {
				l.node.ReportSnapshot(m.GetTo(), raft.SnapshotFailure) // it is offered again until it is taken
			}
		}
	}
}

func (l *Log) deleteEntries(first, last uint64) {
	for index := first; index <= last; index++ {
		l.Store.Delete(ledger.Entries, l.entryKey(index))
	}
}

func (l *Log) pass(e *pb.Entry) (sum [32]byte) {
	before := l.Applied().Hash
	sum = sha256.Sum256(e.Data)
	l.points = append(l.points, Point{Index: e.GetIndex(), Term: e.GetTerm(), Hash: sha256.Sum256(append(before[:], sum[:]...))})
	l.size += len(e.Data)
	return sum
}

// Flush hands over the committed entries in order, and returns the messages to send.
// If apply returns false the log has ended with that entry, and must be erased.
func (l *Log) Flush(apply func(data []byte) bool) (out []Outgoing) {
	for goesOn := true; goesOn; {
		l.submit()
		if len(l.committed) == 0 {
			break
		}
		for ; goesOn && len(l.committed) > 0; l.committed = l.committed[1:] {
			e := l.committed[0]
			delete(l.waiting, l.pass(e))
			l.state.Applied = e.GetIndex()
			goesOn = len(e.Data) == 0 || apply(e.Data)
		}
	}
	if l.compact(); l.state != l.saved {
		l.Store.Put(ledger.State, stateKey(l.Name), l.state)
		l.saved = l.state
	}
	out, l.outbox = l.outbox, nil
	return out
}
