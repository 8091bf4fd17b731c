package node

import (
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/ledger"
	"github.com/tutti/tutti/service/internal/refusal"
)

// writeFormat1 gives a member a ledger of the earlier release, which has had the spends of some peers.
func (c *cluster) writeFormat1(i int, records []ledger.Record1, spends []call.Call, heard ...int) {
	pairs := map[ledger.Bucket]map[string][]byte{"meta": {"id": wire.MarshalVersion(1, [16]byte{1})}, "records": {}, "spends": {}, "received": {}}
	put := func(bucket ledger.Bucket, key string, value any) {
		data := wire.Marshal(value)
		pairs[bucket][key] = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	}
	now := time.Now().UnixMilli()
	for _, record := range records {
		r := sure(call.Parse(record.Call))
		record.Content, record.Created = r.Content, now
		put("records", string(r.ID[:]), record)
	}
	for _, spend := range spends {
		put("spends", ledger.Number(uint64(now))+string(sure(call.Parse(spend)).Content[:]), ledger.Spend1{At: now, Call: spend, Allowed: true})
	}
	for _, peer := range heard {
		put("received", string(new(homes()[peer].Identity())[:]), []any{[16]byte{}, 1})
	}
	c.dirs[i] = c.TempDir()
	disk := sure(ledger.OpenDatabase(c.dirs[i]))
	must(c, disk.Write(ledger.Batch{Pairs: pairs}))
	must(c, disk.Close())
}

// signApart makes signatures in books that are then thrown away.
func (c *cluster) signApart(requests ...api.Request) (signatures [][]byte) {
	c.startAll()
	for _, r := range requests {
		signatures = append(signatures, sure(hex.DecodeString(c.mustSign(alice, r))))
	}
	for i := range 3 {
		c.stop(i)
	}
	return signatures
}

func TestLedgersOfFormat1ThatDifferAreJoinedBeforeAnythingIsSigned(t *testing.T) {
	withCluster(t, solanaKey, func(c *cluster) {
		chosen, accepted, refused := c.transfer("chosen", unit), c.transfer("accepted", unit), c.transfer("refused", unit)
		twice, rival, signedOver := c.transfer("twice", unit), c.transfer("twice", 2*unit), c.transfer("chosen", 2*unit)
		again := accepted
		again.ID = "the same payload"
		made := c.signApart(chosen, accepted, again)
		of := func(r api.Request) call.Call { return callFor(r, time.Minute) }
		denial := &refusal.Denial{Signer: "alice", Rule: "an old rule"}
		c.writeFormat1(alice, []ledger.Record1{
			{Call: of(accepted), Joined: true, Accepted: 1, Signatures: made[2]}, {Call: of(refused), Denial: denial, Verdict: denial},
			{Call: of(twice), Joined: true}, {Call: of(signedOver), Joined: true},
		}, []call.Call{of(accepted), of(twice), of(signedOver)}, carol)
		c.writeFormat1(bob, []ledger.Record1{{Call: of(refused), Denial: denial}}, []call.Call{of(accepted)}, alice)
		c.writeFormat1(carol, []ledger.Record1{
			{Call: of(chosen), Joined: true, Chosen: true, Signatures: made[0]}, {Call: of(accepted), Joined: true, Accepted: 2, Signatures: made[1]},
			{Call: of(rival), Joined: true},
		}, []call.Call{of(chosen), of(accepted), of(rival), of(twice)})

		c.config.Rules = rulesWith(8 * unit)
		c.start(alice, bob)
		c.wantError(c.ask(alice, c.transfer("early", unit)), api.CodeNoQuorum, "start carol")
		c.wantError(c.ask(bob, c.transfer("early", unit)), api.CodeNoQuorum, "waits for alice")
		c.start(carol)
		for i := range 3 {
			if c.mustSign(i, chosen) != hex.EncodeToString(made[0]) || c.mustSign(i, accepted) != hex.EncodeToString(made[1]) {
				c.Errorf("%s gives another signature than a caller may have had", names[i])
			}
			for _, r := range []api.Request{twice, rival, signedOver} {
				c.wantError(c.ask(i, r), api.CodeConflict, "this id")
			}
			if answer := c.ask(i, refused); c.wantError(answer, api.CodeDenied, "an old rule").Signer != "alice" || !answer.Final {
				c.Errorf("%s says %+v", names[i], answer)
			}
		}
		c.mustSign(bob, c.transfer("the rest", unit))
		for i := range 3 {
			c.wantError(c.ask(i, c.transfer(names[i], unit)), api.CodeDenied, "900000 of coin")
		}
	})
}
