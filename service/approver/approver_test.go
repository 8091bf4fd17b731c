package approver

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/directory"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/statement"
	"github.com/tutti/tutti/service/internal/visit"
)

func TestApprovers(t *testing.T) {
	g := startGroup(t)
	for _, c := range []struct {
		name string
		test func(*group)
	}{
		{"two of three agree", testTwoAgree}, {"two of three decline", testTwoDecline}, {"a lying node", testLyingNode},
		{"a node that swallows answers", testSwallowingNode}, {"a node that feigns taking answers", testFeigningNode}, {"wallets and warnings", testWalletsAndWarnings},
		{"the approver's own names", testOwnNames}, {"pages", testPages}, {"visits", testVisits},
	} {
		t.Run(c.name, func(t *testing.T) {
			own, stage := *g, *g.Stage
			own.Stage, stage.TB = &stage, t
			c.test(&own)
		})
	}
}

func testTwoAgree(g *group) {
	digest := strings.Repeat("ab", 32)
	g.hold(api.Request{ID: "agreed", Key: "notary", Path: "0/7", Digest: "0x" + digest})
	dana, erin := g.approver("dana", g.caller.Nodes[0]), g.approver("erin", g.caller.Nodes[1])
	r := g.find(dana, "agreed")
	shown := fmt.Sprintf("%s %s %x %v %x %v", r.Caller, r.Key, r.PublicKey, r.Payload.Path, r.Payload.Data, r.Payload.Prehashed)
	if want := fmt.Sprintf("backend notary %s m/0/7 %s true", must(g.caller.FindKey(g.Context(), "notary")).PublicKey, digest); shown != want {
		g.Errorf("shown %s, want %s", shown, want)
	}
	g.Check(g.approver("bob").Approve(g.Context(), r)) // whom this rule does not name
	g.Check(dana.Approve(g.Context(), r))
	g.Check(dana.Approve(g.Context(), r))
	g.await("agreed", "pending [erin frank]")
	g.Check(dana.Each(g.Context(), func(*Request) bool {
		g.Error("it is still listed for one who has answered")
		return false
	}))
	other := g.find(erin, "agreed")
	if other.ID != r.ID {
		g.Error("the two nodes lead to different ids")
	}
	g.Check(erin.Approve(g.Context(), other))
	if answer := g.await("agreed", "signed []"); answer.Signatures[0].Digest != digest {
		g.Errorf("%+v", answer)
	}
}

func testTwoDecline(g *group) {
	g.hold(api.Request{ID: "declined", Key: "notary", Payload: "no"})
	r := g.find(g.approver("dana"), "declined")
	g.Check(g.approver("dana").Decline(g.Context(), r))
	if err := g.approver("dana").Approve(g.Context(), r); codeOf(err) != api.CodeConflict {
		g.Errorf("a yes after a no: %v", err)
	}
	g.await("declined", "pending [erin frank]")
	g.Check(g.approver("erin").Decline(g.Context(), r))
	g.await("declined", "denied []")
}

func testOwnNames(g *group) {
	const payee = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
	must(g.people["dana"].AddContacts(directory.Contact{Name: "Baker", Address: payee}))
	g.hold(g.spend("named", 1000))
	for name, want := range map[string]string{"dana": "to Baker (" + payee + ")", "bob": "to " + payee} {
		if lines := fmt.Sprint(g.find(g.approver(name), "named").Summary.Lines); !strings.Contains(lines, want) {
			g.Errorf("%s is shown %s", name, lines)
		}
	}
}

// liar is a node that changes what it lists, and passes all else on.
func (g *group) liar(change func(*api.Held)) string {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(g.caller.Nodes[0])))
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method != http.MethodGet || response.StatusCode != http.StatusOK {
			return nil
		}
		var list api.HeldList
		err := errors.Join(json.NewDecoder(response.Body).Decode(&list), response.Body.Close())
		for i := range list.Requests {
			change(&list.Requests[i])
		}
		response.Header.Del("Content-Length")
		response.Body = io.NopCloser(bytes.NewReader(must(json.Marshal(list))))
		return err
	}
	server := httptest.NewServer(proxy)
	g.Cleanup(server.Close)
	return server.URL
}

func testLyingNode(g *group) {
	g.hold(api.Request{ID: "lied about", Key: "notary", Payload: "pay 1000"})
	g.hold(g.spend("disguised", 1000))
	for _, c := range []struct {
		what, id string
		change   func(*api.Held)
	}{
		{"chain code", "lied about", func(h *api.Held) { h.Key.ChainCode = strings.Repeat("11", 32) }},
		{"public key", "lied about", func(h *api.Held) { h.Key.PublicKey = generator }},
		{"algorithm", "lied about", func(h *api.Held) { h.Key.Algorithm = "bip340" }},
		{"participants", "lied about", func(h *api.Held) { h.Key.Participants = []string{generator} }},
		{"caller", "lied about", func(h *api.Held) { h.Caller = "treasury" }},
		{"payload", "lied about", func(h *api.Held) { h.Body = bytes.Replace(h.Body, []byte("1000"), []byte("1"), 1) }},
		{"network", "disguised", func(h *api.Held) { h.Body = bytes.ReplaceAll(h.Body, []byte("regtest"), []byte("signet")) }},
	} {
		deceived := g.approver("dana", g.liar(c.change))
		r := g.find(deceived, c.id)
		if r.ID == g.find(g.approver("dana"), c.id).ID {
			g.Errorf("a false %s leaves the id as it is", c.what)
		}
		for _, err := range []error{deceived.Approve(g.Context(), r), deceived.Decline(g.Context(), r)} {
			if code := codeOf(err); code != api.CodeConflict && code != api.CodeNotFound {
				g.Errorf("an answer to a false %s: %v", c.what, err)
			}
		}
	}
	dana := g.approver("dana")
	for _, held := range must(dana.client(g.caller.Nodes[0]).Held(g.Context(), "")).Requests {
		genuine := must(dana.read(held, nil))
		for i, change := range []func(*api.HeldKey){
			func(k *api.HeldKey) { k.Participants, k.ChainCode = nil, strings.Repeat("22", 32) },
			func(k *api.HeldKey) { k.Participants = []string{generator} },
			func(k *api.HeldKey) { k.Participants = []string{"02", "zz"} },
			func(k *api.HeldKey) { k.PublicKey = generator },
			func(k *api.HeldKey) { k.PublicKey = "" },
			func(k *api.HeldKey) { k.Algorithm = "" },
			func(k *api.HeldKey) {
				k.Purpose = map[string]string{"bitcoin": "message", "message": "ethereum"}[k.Purpose]
			},
		} {
			forged := held
			change(&forged.Key)
			if r, err := dana.read(forged, nil); err == nil && (r.ID == genuine.ID || r.answer == genuine.answer) {
				g.Errorf("the false key %d passes for that of %q", i, genuine.CallerID)
			}
		}
	}
	g.await("lied about", "pending [dana erin frank]")
	g.await("disguised", "pending [bob dana]")
}

func testSwallowingNode(g *group) {
	swallower := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"next":"more"}`) }))
	defer swallower.Close()
	g.hold(api.Request{ID: "swallowed", Key: "notary", PayloadBase64: []byte{0, 1}})
	g.find(g.approver("frank", g.caller.Nodes[1]), "swallowed")
	frank, reasons := g.approver("frank", swallower.URL, g.caller.Nodes[1]), ""
	frank.PassedOver = func(reason error) { reasons += reason.Error() }
	r := g.find(frank, "swallowed")
	if !strings.Contains(reasons, "does not end") || !bytes.Equal(r.Payload.Data, []byte{0, 1}) {
		g.Errorf("passed over %q, and found %+v", reasons, r)
	}
	g.Check(frank.Decline(g.Context(), r))
	g.await("swallowed", "pending [dana erin]")
}

func testFeigningNode(g *group) {
	feigner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{}`) }))
	defer feigner.Close()
	g.hold(api.Request{ID: "feigned", Key: "notary", Payload: "pay 1000"})
	falsified := g.find(g.approver("frank", g.liar(func(h *api.Held) { h.Body = bytes.Replace(h.Body, []byte("1000"), []byte("1"), 1) })), "feigned")
	frank, reasons := g.approver("frank", feigner.URL, g.caller.Nodes[0]), ""
	frank.PassedOver = func(reason error) { reasons += reason.Error() }
	if g.Check(frank.Decline(g.Context(), falsified)); !strings.Contains(reasons, g.caller.Nodes[0]+": the answer is for other content") {
		g.Errorf("the honest node's refusal is not told: %q", reasons)
	}

	// The liar's haste does not keep an answer from an honest node that is far away.
	honest := httputil.NewSingleHostReverseProxy(must(url.Parse(g.caller.Nodes[0])))
	far := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body)) // only then does the server notice a client that leaves
		r.Body = io.NopCloser(bytes.NewReader(body))
		time.Sleep(stragglerPatience * 3 / 2)
		honest.ServeHTTP(w, r)
	}))
	defer far.Close()
	frank.Nodes, reasons = []string{feigner.URL, feigner.URL, far.URL}, ""
	if g.Check(frank.Decline(g.Context(), g.find(g.approver("frank"), "feigned"))); reasons != "" {
		g.Fatal(reasons)
	}
	g.await("feigned", "pending [dana erin]")
}

func testWalletsAndWarnings(g *group) {
	g.hold(g.spend("costly", 200_000))
	dana, bob := g.approver("dana"), g.approver("bob")
	wantPayments := func(a *Approver, count int) *Request {
		g.Helper()
		r := g.find(a, "costly")
		if len(r.Summary.Effects) != count || r.Summary.WalletUnknown != (count == 2) {
			g.Errorf("want %d payments: %+v", count, r.Summary)
		}
		return r
	}
	wantPayments(dana, 2)
	wantPayments(bob, 2)
	must(bob.Member.RememberWallet("coins", g.wallet))
	wantPayments(bob, 1)
	dana.Wallets = []string{g.wallet.ID()}
	r := wantPayments(dana, 1)
	if want := must(g.caller.FindKey(g.Context(), "coins")).PublicKey; hex.EncodeToString(r.PublicKey) != want {
		g.Errorf("the key is shown as %x, and not as %s", r.PublicKey, want)
	}

	r.Summary.Warnings = nil
	if blocked, ok := errors.AsType[*member.OverrideError](dana.Approve(g.Context(), r)); !ok || blocked.Override != bitcoin.AllowHighFee {
		g.Fatal("a high fee is approved unasked")
	}
	g.await("costly", "pending [bob dana]")
	dana.Allow = []string{bitcoin.AllowHighFee}
	g.Check(dana.Approve(g.Context(), r))
	g.await("costly", "signed []")
}

func testPages(g *group) {
	const large, all = 6, api.MaxHeld + 20
	var callers sync.WaitGroup
	for i := range all {
		request := api.Request{ID: fmt.Sprint("page ", i), Key: "notary", Payload: "small"}
		if i < large {
			request.Payload = strings.Repeat("x", api.MaxBodySize*3/4)
			g.hold(request)
			continue
		}
		callers.Go(func() {
			if _, err := g.caller.Sign(g.Context(), request); err != nil {
				g.Error(err)
			}
		})
	}
	callers.Wait()
	client := g.approver("erin").client(g.caller.Nodes[0])
	listed := map[string]int{}
	for after, isFirst := "", true; isFirst || after != ""; isFirst = false {
		page, size := must(client.Held(g.Context(), after)), 0
		for _, held := range page.Requests {
			size += len(held.Body)
			if id := must(g.approver("erin").read(held, nil)).CallerID; strings.HasPrefix(id, "page") {
				listed[id]++
			}
		}
		if after = page.Next; size > 4*api.MaxBodySize || len(page.Requests) > api.MaxHeld {
			g.Errorf("a page has %d requests, of %d bytes", len(page.Requests), size)
		}
	}
	for i := range all {
		if id := fmt.Sprint("page ", i); listed[id] != 1 {
			g.Errorf("%s is listed %d times", id, listed[id])
		}
	}
	visited := 0
	g.Check(g.approver("erin").Each(g.Context(), func(r *Request) bool {
		visited += listed[r.CallerID]
		return true
	}))
	if visited != all {
		g.Errorf("visited %d of %d", visited, all)
	}
}

func testVisits(g *group) {
	g.hold(g.spend("guarded", 1000))
	bob := g.approver("bob", g.caller.Nodes[0])
	identity, answer := bob.home().Identity(), g.find(bob, "guarded").answer
	answer.Approves, answer.Expires = true, time.Now().Add(time.Minute).Unix()
	yes := api.Decision{Statement: statement.Sign(identity, answer)}
	with := func(header func(api.Call) string) *api.ApproverClient {
		return &api.ApproverClient{Node: g.caller.Nodes[0], Authorization: header}
	}
	lasting := func(lifetime time.Duration, change func(*api.Call)) func(api.Call) string {
		return func(call api.Call) string {
			change(&call)
			return visit.Authorization(identity, call, time.Now().Add(lifetime))
		}
	}
	asItIs, stranger := func(*api.Call) {}, &Approver{Member: g.Open("stranger")}
	for what, c := range map[string]struct {
		header func(api.Call) string
		want   api.Code
	}{
		"no header":  {func(api.Call) string { return "" }, api.CodeUnauthenticated},
		"a stranger": {stranger.client("").Authorization, api.CodeUnauthenticated},
		"a caller": {func(c api.Call) string {
			return must(c.Authorization("backend", g.caller.Key, time.Now().Add(time.Minute)))
		}, api.CodeUnauthenticated},
		"an answer":      {func(api.Call) string { return "Tutti-Approver " + base64.RawURLEncoding.EncodeToString(yes.Statement) }, api.CodeUnauthenticated},
		"another target": {lasting(time.Minute, func(c *api.Call) { c.Target += "?after=" }), api.CodeUnauthenticated},
		"another method": {lasting(time.Minute, func(c *api.Call) { c.Method = http.MethodPut }), api.CodeUnauthenticated},
		"another body":   {lasting(time.Minute, func(c *api.Call) { c.Body = []byte("other") }), api.CodeUnauthenticated},
		"expired":        {lasting(-time.Second, asItIs), api.CodeExpired},
		"long-lived":     {lasting(time.Hour, asItIs), api.CodeExpired},
	} {
		list, listErr := with(c.header).Held(g.Context(), "")
		if err := with(c.header).Answer(g.Context(), yes); codeOf(listErr) != c.want || codeOf(err) != c.want || len(list.Requests) > 0 {
			g.Errorf("%s: %v, and %v", what, listErr, err)
		}
	}

	own, captured := bob.client(g.caller.Nodes[0]), lasting(time.Minute, asItIs)(api.Call{Method: http.MethodGet, Target: "/v1/held"})
	replay := with(func(api.Call) string { return captured })
	must(replay.Held(g.Context(), ""))
	if _, err := replay.Held(g.Context(), ""); codeOf(err) != api.CodeReplayed {
		g.Errorf("a replay: %v", err)
	}
	proof := must(base64.RawURLEncoding.DecodeString(strings.Fields(captured)[1]))
	if err := own.Answer(g.Context(), api.Decision{Statement: proof}); codeOf(err) != api.CodeUnauthenticated {
		g.Errorf("a visit as an answer: %v", err)
	}
	if err := own.Answer(g.Context(), api.Decision{Statement: make([]byte, 1<<13)}); codeOf(err) != api.CodeTooLarge {
		g.Errorf("a large answer: %v", err)
	}
	g.await("guarded", "pending [bob dana]")

	g.eventually("the rate to be passed", func() bool {
		codes := make([]api.Code, 50)
		for i := range codes {
			codes[i] = codeOf(own.Answer(g.Context(), api.Decision{}))
		}
		return slices.Contains(codes, api.CodeTooFrequent)
	})
	g.find(g.approver("dana", g.caller.Nodes[0]), "guarded")
}

const generator = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"

func FuzzRead(f *testing.F) {
	a := &Approver{Member: must(member.OpenOrCreate(f.TempDir(), []byte("a long passphrase")))}
	const transfer = `{"id":"1","key":"k","payload":"{\"chainId\":1,\"nonce\":0,\"gas\":21000,\"gasPrice\":1}"}`
	f.Add("backend", []byte(transfer), "ethereum", "ecdsa", generator, "")
	f.Add("backend", []byte(transfer), "ethereum", "", "02", "")
	f.Add("backend", []byte(transfer), "message", "bip340", "", "")
	f.Add("a:1", []byte(`{"id":"1","key":"k","digest":"00"}`), "message", "ecdsa", generator, "")
	f.Add("backend", []byte(`{"id":"1","key":"k","path":"1","payload":"x","params":{"namespace":"git"}}`), "ssh", "ed25519", "58"+strings.Repeat("66", 31), "")
	f.Add("backend", []byte(`{"id":"1","key":"k","payload":"cHNidP8="}`), "bitcoin", "bip340", generator, generator)
	f.Fuzz(func(t *testing.T, caller string, body []byte, purpose, algorithm, publicKey, participants string) {
		key := api.HeldKey{Purpose: purpose, Algorithm: algorithm, PublicKey: publicKey, ChainCode: strings.Repeat("00", 32), Participants: strings.Fields(participants)}
		r, err := a.read(api.Held{Caller: caller, Body: body, Key: key}, nil)
		if err == nil && (r.Caller != caller || (r.Summary == nil) != (purpose == "message")) {
			t.Errorf("%+v", r)
		}
	})
}

func TestKeysOfEveryCurveCanBeRead(t *testing.T) {
	stage, seen := clitest.New(t), map[curve.Name]bool{}
	for _, scheme := range member.Schemes() {
		on := must(schemes.Curves(scheme))[0]
		if seen[on] || must(schemes.Find(scheme, on)).IsECDSA() { // those take long, and others have their curves
			continue
		}
		seen[on] = true
		m := stage.CreateKey(member.KeySpec{Name: scheme, Scheme: scheme, Threshold: 2, Members: 2}, member.Options{})[0]
		a := &Approver{Member: m}
		signer := must(a.home().OpenSigner(scheme))
		key := signer.PayloadKey()
		r, err := a.read(api.Held{Caller: "backend", Body: []byte(`{"id":"1","key":"k","payload":"x"}`), Key: api.HeldKey{
			Purpose: "message", Algorithm: string(key.Algorithm), PublicKey: hex.EncodeToString(key.PublicKey), ChainCode: hex.EncodeToString(key.ChainCode[:]),
		}}, nil)
		if err != nil || !bytes.Equal(r.PublicKey, signer.PublicKey) {
			t.Errorf("%s: %+v, %v", scheme, r, err)
		}
	}
	if !seen[curve.Ed448] {
		t.Error("the longest key was not tried")
	}
}
