package ledger

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/service/internal/audit"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/refusal"
)

// A fixture lists the pairs of each bucket, since bbolt's own pages are bbolt's to keep.
type fixture struct {
	Buckets map[Bucket][][2][]byte
	Audit   string
}

func TestStoredFormatsStillOpen(t *testing.T) {
	dir, f, batch := t.TempDir(), fixture{}, Batch{Pairs: map[Bucket]map[string][]byte{}}
	data, err := os.ReadFile("testdata/format-1.json")
	must(t, errors.Join(err, json.Unmarshal(data, &f)))
	for bucket, pairs := range f.Buckets {
		batch.Pairs[bucket] = map[string][]byte{}
		for _, pair := range pairs {
			batch.Pairs[bucket][string(pair[0])] = append([]byte{}, pair[1]...)
		}
	}
	_, disk := opened(t, dir)
	must(t, disk.Write(batch))
	l, err := New(disk)
	if err != nil || !l.IsFormat1 {
		t.Fatal("it is not taken for format 1:", err)
	}

	var got []any
	peers := l.Upgrade(func(id [32]byte, r *Record1) { got = append(got, id, *r) }, func(content [32]byte, s *Spend1) { got = append(got, content, *s) })
	c, denial := call.Call{Authorization: "a call", Body: new([32]byte{1})[:]}, &refusal.Denial{Signer: "bob", Rule: "daily", Reason: "too much"}
	want := []any{[32]byte{1}, Record1{
		Content: [32]byte{2}, Call: c, Created: 5, Nonces: [][16]byte{{3}}, Joined: true, Denial: denial,
		Promised: 9, Accepted: 8, Signatures: []byte("signed"), Chosen: true, Verdict: denial, Withheld: true,
	}, [32]byte{1}, Spend1{At: 5, Call: c, Allowed: true}}
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(peers, []ceremony.ID{{1}}) {
		t.Errorf("got %+v and %x, want %+v", got, peers, want)
	}
	must(t, l.Commit())
	if l, err = New(disk); err != nil || l.IsFormat1 || l.IsNew || l.Get("records", string(new([32]byte{1})[:]), new(Record1)) {
		t.Error("it has not been upgraded:", err)
	}

	must(t, os.WriteFile(filepath.Join(dir, AuditFile), []byte(f.Audit), 0o600))
	log, err := audit.Open(filepath.Join(dir, AuditFile))
	must(t, err)
	if head, err := audit.Verify(strings.NewReader(f.Audit)); err != nil || head != log.Head() || head.Entries != 1 {
		t.Errorf("the audit log ends at %+v and at %+v: %v", head, log.Head(), err)
	}
	must(t, log.Close())
}
