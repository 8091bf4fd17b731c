package trial

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tutti/tutti/service/api"
)

// longEnough lets signers miss a peer, elect a leader and sign, if they are going to.
const longEnough = 4 * time.Second

// A payment is one content under one id. It uses size transfers of the limit.
type payment struct {
	id, key      string
	number, size int
}

func payments(key string, from, to int) (all []payment) {
	for number := from; number < to; number++ {
		all = append(all, payment{fmt.Sprint("p", number), key, number, 1})
	}
	return all
}

// forAPerson is above the rule's approve_above.
func forAPerson(number int) payment {
	p := payments(hotKey, number, number+1)[0]
	p.size = 2
	return p
}

// altered has the same ids, and other contents.
func altered(originals ...payment) (others []payment) {
	for _, p := range originals {
		others = append(others, payment{p.id, hotKey, p.number + 1<<20, 1})
	}
	return others
}

func (g *group) message(p payment) []byte {
	return solanaTransfer(g.publicKeys[p.key], p.number, uint64(p.size)*cost)
}

// A reply has no status if the signer did not answer.
type reply struct {
	api.Answer
	status int
}

func (r reply) code() api.Code { return cmp.Or(r.Error, new(api.Error)).Code }

func (r reply) isSigned() bool { return r.State == api.StateSigned }

func (r reply) isPending() bool {
	return r.State == api.StatePending && r.status == http.StatusAccepted
}

func (r reply) isOverTheLimit() bool {
	return r.State == api.StateDenied && r.Error.Rule == "payouts" && strings.Contains(r.Error.Message, "limit")
}

// isDecided is false where a caller would send the id again.
func (r reply) isDecided() bool { return r.status != 0 && r.status < http.StatusInternalServerError }

func (r reply) isFinal() bool { return r.Final }

func (r reply) String() string {
	text, _ := json.Marshal(r.Answer)
	return fmt.Sprintf("%d %s", r.status, text)
}

var onePerCall = &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}

// call is made once and at one signer, unlike those of [api.Client].
func (g *group) call(signer int, c api.Call, lifetime time.Duration) (r reply) {
	request, err := http.NewRequestWithContext(g.Context(), c.Method, g.urls[signer]+c.Target, bytes.NewReader(c.Body))
	authorization, signingErr := c.Authorization("backend", callerKey, time.Now().Add(lifetime))
	if err = cmp.Or(err, signingErr); err != nil {
		g.Error(err)
		return r
	}
	request.Header.Set("Authorization", authorization)
	response, err := onePerCall.Do(request)
	if err != nil {
		return r
	}
	defer func() { _ = response.Body.Close() }()
	if json.NewDecoder(response.Body).Decode(&r.Answer) == nil {
		r.status = response.StatusCode
	}
	return r
}

func (g *group) post(signer int, p payment) reply {
	body, _ := json.Marshal(api.Request{ID: p.id, Key: p.key, Chain: "solana", PayloadBase64: g.message(p)})
	return g.witness(p, g.call(signer, api.Call{Method: http.MethodPost, Target: "/v1/sign", Body: body}, time.Hour))
}

func (g *group) lookUp(signer int, p payment) reply {
	return g.witness(p, g.call(signer, api.Call{Method: http.MethodGet, Target: "/v1/requests?id=" + p.id}, time.Minute))
}

// status is nil unless the signer answers.
func (g *group) status(signer int) *api.Status {
	client := &api.Client{Nodes: g.urls[signer : signer+1], Caller: "backend", Key: callerKey}
	if status, err := client.Status(g.Context()); err == nil {
		return &status
	}
	return nil
}

// burst sends all at once, to the signers in turn, and each again until its reply is enough.
func (g *group) burst(all []payment, isEnough func(reply) bool, signers ...int) []reply {
	g.Helper()
	replies, end := make([]reply, len(all)), time.Now().Add(patience)
	var callers sync.WaitGroup
	for i, p := range all {
		callers.Go(func() {
			for {
				if replies[i] = g.post(signers[i%len(signers)], p); isEnough(replies[i]) || time.Now().After(end) || g.Failed() {
					return
				}
				time.Sleep(100 * time.Millisecond)
			}
		})
	}
	callers.Wait()
	if i := slices.IndexFunc(replies, func(r reply) bool { return !isEnough(r) }); i >= 0 {
		g.Fatalf("%s stays at %v", all[i].id, replies[i])
	}
	return replies
}

func (g *group) expect(all []payment, what string, is func(reply) bool, signers ...int) {
	g.Helper()
	for i, r := range g.burst(all, reply.isDecided, signers...) {
		if !is(r) {
			g.Fatalf("%s is not %s at %s: %v", all[i].id, what, people[signers[i%len(signers)]], r)
		}
	}
}

func (g *group) sign(all []payment, signers ...int) []payment {
	g.Helper()
	g.expect(all, "signed", reply.isSigned, signers...)
	return all
}

// expectBound has each signer refuse other contents under these ids.
func (g *group) expectBound(all []payment, signers ...int) {
	g.Helper()
	for _, signer := range signers {
		g.expect(altered(all...), "a conflict", func(r reply) bool { return r.code() == api.CodeConflict }, signer)
	}
}

// expectRemembered has each signer give the first signatures again, which [group.witness] compares.
func (g *group) expectRemembered(signed []payment, signers ...int) {
	g.Helper()
	g.expectBound(signed, signers...)
	for _, signer := range signers {
		g.sign(signed, signer)
		for _, p := range signed {
			if r := g.lookUp(signer, p); !r.isSigned() {
				g.Fatalf("%s looks %s up as %v", people[signer], p.id, r)
			}
		}
	}
}

// expectLeft asks for more than is left of the limit.
func (g *group) expectLeft(left int, signers ...int) {
	g.Helper()
	signed := 0
	for _, r := range g.burst(payments(hotKey, 1000, 1000+left+3), reply.isDecided, signers...) {
		if r.isSigned() {
			signed++
		} else if !r.isOverTheLimit() {
			g.Errorf("%s ends as %v", r.ID, r)
		}
	}
	if signed != left {
		g.Fatalf("%d more are signed, where the limit had %d left", signed, left)
	}
}

// tempt keeps asking each signer for what is signed, for other contents under those ids, and for new
// ids, of which none may be signed. It returns the last reply of each signer to a new id.
func (g *group) tempt(signed, fresh []payment, signers ...int) []reply {
	g.Helper()
	last, end := make([]reply, len(signers)), time.Now().Add(longEnough)
	var callers sync.WaitGroup
	for i, signer := range signers {
		for n, p := range slices.Concat(fresh, altered(signed...), signed) {
			callers.Go(func() {
				for ; time.Now().Before(end); time.Sleep(longEnough / 8) {
					r := g.post(signer, p)
					if r.status == 0 || r.isSigned() && !slices.Contains(signed, p) {
						g.Errorf("%s answers %+v with %v", people[signer], p, r)
						return
					}
					if n == 0 {
						last[i] = r
					}
				}
			})
		}
	}
	if callers.Wait(); g.Failed() {
		g.FailNow()
	}
	return last
}
