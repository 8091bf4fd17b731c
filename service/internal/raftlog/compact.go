package raftlog

import (
	"math"
	"slices"

	pb "go.etcd.io/raft/v3/raftpb"
)

// A snapshot carries no books, only the point at which the leader's entries begin.
// A voter takes it once it has fetched and verified the books up to that point.
type gap struct {
	missed, covered uint64
}

// Missed returns the index up to which this voter needs the leader's books, or 0.
func (l *Log) Missed() uint64 {
	if l.missed > max(l.covered, l.state.Applied) {
		return l.missed
	}
	return 0
}

// Cover says that the books now have all that the entries up to an index did.
func (l *Log) Cover(index uint64) { l.covered, l.missed = index, 0 }

func (l *Log) leap(to *pb.Snapshot) {
	l.deleteEntries(l.state.Base.Index+1, l.last())
	_ = l.storage.ApplySnapshot(to) // Raft has checked that it is newer
	l.state.Base = Point{Index: to.GetMetadata().GetIndex(), Term: to.GetMetadata().GetTerm(), Hash: [32]byte(to.Data)}
	l.state.Applied, l.points, l.size, l.committed = l.state.Base.Index, []Point{l.state.Base}, 0, nil
}

// compact drops a quarter at a time, so that neither a start nor the memory grows with history.
func (l *Log) compact() {
	for len(l.points) > 1+l.Kept+l.Kept/3 || l.size > keptBytes {
		count := max(len(l.points)/4, 1)
		base := l.points[count]
		dropped, _ := l.storage.Entries(l.state.Base.Index+1, base.Index+1, math.MaxUint64) // all three are within the log
		_, _ = l.storage.CreateSnapshot(base.Index, l.snapshot(base).Metadata.ConfState, base.Hash[:])
		_ = l.storage.Compact(base.Index)
		for _, e := range dropped {
			l.size -= len(e.Data)
		}
		l.deleteEntries(l.state.Base.Index+1, base.Index)
		l.state.Base, l.points = base, slices.Delete(l.points, 0, count)
	}
}
