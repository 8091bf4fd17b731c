package node

import (
	"encoding/hex"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/service/internal/ledger"
)

func TestFramesAreFrozen(t *testing.T) {
	call := ledger.Call{Authorization: "authorization", Body: []byte("body")}
	want := frame{
		Kind: kindStart, Ledger: [16]byte{2}, Last: 3, Request: []byte{4}, Content: []byte{5}, Ballot: 6, Call: &call, Vote: voteDenied,
		Denial: &ledger.Denial{Signer: "signer", Rule: "rule", Reason: "reason"}, Detail: "detail",
		Shares: []byte{11}, Signers: []int{0, 12}, Presignature: []byte{13}, Envelopes: [][]byte{{14}}, Accepted: 15, Signatures: []byte{16},
		Spends: []ledger.Spend{{At: 17, Call: call, Allowed: true}}, After: 18, Through: 19, Key: "key", Path: []uint32{21}, Helped: true,
	}
	sealed := sure(hex.DecodeString(strings.TrimSpace(string(sure(os.ReadFile("testdata/frame-1.hex"))))))
	plain := sure(sure(pair.New(&[32]byte{2}, ceremony.NewIdentity([32]byte{1}).ID())).Open(sealed))
	var got frame
	if err := wire.Unmarshal(plain[1:], &got); err != nil || plain[0] != frameVersion || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
	for i, k := range []kind{
		kindPing, kindSpends, kindResend, kindPropose, kindVote, kindLead, kindStart, kindPromise, kindRun, kindAbort,
		kindAccept, kindAccepted, kindChosen, kindPresign, kindPresignRun, kindPresignAbort,
	} {
		if int(k) != i+1 {
			t.Errorf("kind %d is now %d", i+1, k)
		}
	}
	if votes := []vote{voteYes, votePending, voteDenied, voteNotNow, voteUnable, voteConflict}; !slices.Equal(votes, []vote{1, 2, 3, 4, 5, 6}) {
		t.Error("the votes are now", votes)
	}
}
