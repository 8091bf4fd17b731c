package clerk

import (
	"cmp"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/service/internal/books"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/service/internal/charter"
	"github.com/tutti/tutti/service/internal/group"
)

// maxCopiedAttempt keeps a peer from using up a request's numbers.
const maxCopiedAttempt = 1 << 24

// Page gives a member only the records of the keys that it shares.
func (o owner) Page(g *group.Group, name string, after uint64) (page group.Page, ok bool) {
	isWanted := func(r *books.Record) bool {
		return r.Roster == g.Name || o.keys[r.Key] != nil && o.keys[r.Key].Roster == g.Name
	}
	if name != "" {
		key, err := o.key(name)
		if err != nil || o.keys[key.Name].Roster != g.Name {
			return page, false // until this signer has the reshared key, it could still sign in the old log
		}
		page.Past, name, isWanted = o.past(key), key.Name, func(*books.Record) bool { return true }
	}
	page.Records, page.Through, page.More = o.books.Page(after, name, isWanted)
	return page, true
}

// Merge believes only what callers, signers and approvers have signed.
func (o owner) Merge(g *group.Group, from ceremony.ID, page *group.Page) {
	for i := range page.Records {
		in := o.verifyCopy(g, from, &page.Records[i], page)
		if in == nil {
			continue
		}
		if r := o.books.Merge(in); r != nil && (o.requests[r.ID()] != nil || o.mayNeedWork(r)) {
			o.touch(r.ID())
		}
	}
	if page.Past != nil {
		if p := o.keys[page.Past.Key]; p != nil && p.Roster == g.Name && !p.isCarried() {
			if p.pasts == nil {
				p.pasts = map[ceremony.ID]*group.Past{}
			}
			p.pasts[from] = page.Past
			o.carry(page.Past.Key)
		}
	}
}

func (c *Clerk) mayNeedWork(r *books.Record) bool {
	return !r.IsSettled() && !r.WasFinal && (r.Expires > c.wall.Unix() || r.ChosenFor(c.self) > 0 || len(r.Waivers) > 0)
}

// verifyCopy returns the record that a peer's copy proves, or nil.
func (c *Clerk) verifyCopy(g *group.Group, from ceremony.ID, s *books.Shared, page *group.Page) *books.Record {
	now := c.books.Clock().Now
	seen, tried := now-min(max(s.Seen, 0), now), now-min(max(s.Tried, 0), now)
	parsed, err := call.Parse(s.Call)
	if err != nil || max(seen, tried) < c.books.Horizon(c.config.Retention) {
		return nil
	}
	key, belongs := c.keyIn(g, parsed.Body.Key)
	own := c.books.Find(parsed.ID, parsed.Content)
	if !belongs || own != nil && own.IsSigned() {
		return nil
	}
	in := books.New(parsed, g.Name, c.vouchingLedger(g, roster.CleanName(parsed.Body.Key)))
	in.Tried = tried
	var d *call.Decoded
	if key != nil {
		d, _ = parsed.Decode(key)
		c.read(in, d)
	} else if len(s.Signatures) > 0 {
		g.Miss(keyCause(in.Key))
	}
	if fits(d, s.Signatures) {
		in.Signatures = s.Signatures
	}
	switch _, err := c.verify(s.Call); {
	case err == nil:
		in.Hear(parsed, seen)
	case own != nil:
	case in.IsSigned() && c.books.Get(parsed.ID) == nil && c.isWitnessed(g, from, in, page):
		in.Hear(parsed, seen)
	default:
		c.missCaller(g, s.Call)
		return nil
	}
	own = cmp.Or(own, new(books.Record))
	outsiders := len(own.Chosen)
	for _, choice := range s.Chosen {
		if !g.Roster.Has(choice.Signer) && choice.Signer != (ceremony.ID{}) && own.ChosenFor(choice.Signer) == 0 {
			if outsiders++; outsiders > len(g.Roster)+maxFormerSigners {
				choice.Signer = ceremony.ID{1} // who stands for all the rest, and waives nothing
			}
		}
		in.Choose(choice.Signer, min(choice.Attempt, maxCopiedAttempt))
	}
	if s.Accepted != nil && fits(d, s.Accepted.Signatures) {
		in.Accepted = s.Accepted
	}
	if !in.IsSigned() {
		c.verifyStatements(g, in, own, d, s)
		// Honouring a denial costs no more than one request that its caller has signed, so a peer's word is enough.
		in.Denial, in.WasFinal = s.Verdict.Clipped(), s.Verdict != nil
	}
	return in
}

func fits(d *call.Decoded, signatures []byte) bool {
	if d == nil || len(signatures) == 0 {
		return false
	}
	_, err := d.Work.Finish(signatures)
	return err == nil
}

func (c *Clerk) verifyStatements(g *group.Group, in, own *books.Record, d *call.Decoded, s *books.Shared) {
	for _, claimed := range s.Waivers[:min(len(s.Waivers), len(s.Chosen)+len(g.Roster)+maxFormerSigners)] {
		if known := own.Waiver(claimed.Signer); len(known.Proof) > 0 && string(known.Proof) == string(claimed.Proof) {
			in.Waive(known)
		} else if id, content, w, ok := openWaiver(claimed.Proof); ok && id == in.ID() && content == in.Content && (g.Roster.Has(w.Signer) || in.ChosenFor(w.Signer) > 0) {
			in.Waive(w)
		}
	}
	for _, claimed := range s.Answers[:min(len(s.Answers), maxFormerSigners+len(c.rules.Approvers))] {
		if a, err := c.openAnswer(claimed.Proof, d); err == nil {
			in.Answer(a)
		}
	}
}

// maxFormerSigners is room for the statements of those who are no longer members or approvers.
const maxFormerSigners = 16

// isWitnessed is for a signed request whose caller's key may have been replaced before this ledger began.
// It takes two peers, unless this signer is catching up and has only one.
func (c *Clerk) isWitnessed(g *group.Group, from ceremony.ID, in *books.Record, page *group.Page) bool {
	pair := charter.Set{}.With(from, c.self)
	isCatchingUp := !g.IsVoter() || c.keys[in.Key] != nil && !c.keys[in.Key].isCarried()
	isPair := slices.Equal(g.Roster, pair) || slices.Equal(g.Up(), pair) && pair.Covers(g.Voters()) && slices.Equal(page.Charter.Signers(), pair)
	return isCatchingUp && isPair || c.books.IsWitnessed(in.Content, from)
}

// vouchingLedger is zero where this signer may have had a part in older calls that it no longer knows of.
func (c *Clerk) vouchingLedger(g *group.Group, key string) (ledger [16]byte) {
	if p := c.keys[key]; g.HasForgotten || p != nil && !p.isCarried() {
		return ledger
	}
	return c.marks.Own().Ledger
}
