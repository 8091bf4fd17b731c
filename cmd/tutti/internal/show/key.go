package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/local"
	"github.com/tutti/tutti/cmd/tutti/internal/schemeflag"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/share/derive"
)

type peerFields struct {
	Name     string `json:"name"`
	Identity ui.Hex `json:"identity"`
}

// KeyEvent describes a group's key.
type KeyEvent struct {
	Name        string       `json:"name"`
	Scheme      string       `json:"scheme"`
	Curve       curve.Name   `json:"curve,omitempty"`
	Threshold   int          `json:"threshold"`
	Members     int          `json:"members"`
	Epoch       uint64       `json:"epoch"`
	Fingerprint string       `json:"fingerprint"`
	PublicKey   ui.Hex       `json:"public_key,omitempty"`
	Purpose     string       `json:"purpose"`
	Self        string       `json:"self"`
	Roster      []peerFields `json:"roster"`
	Via         string       `json:"via"`
	Path        string       `json:"path,omitempty"`
	ChainCode   ui.Hex       `json:"chain_code,omitempty"`
	XPub        string       `json:"xpub,omitempty"`
	Left        bool         `json:"left,omitempty"`
	BackedUp    bool         `json:"backed_up"`
}

// KeyEventOf describes k.
func KeyEventOf(k member.Key) KeyEvent {
	e := KeyEvent{
		Name: k.Name, Scheme: k.Group.Scheme, Threshold: k.Group.Threshold, Members: len(k.Group.Members), Epoch: k.Epoch,
		Fingerprint: k.Group.Fingerprint, PublicKey: k.PublicKey, Purpose: string(k.Group.Purpose), Self: k.Self, Via: k.Via,
		ChainCode: k.ChainCode, XPub: k.XPub, Curve: schemeflag.ShownCurve(k.Group.Scheme, k.Group.Curve), Left: k.Left, BackedUp: k.BackedUp,
	}
	for _, peer := range k.Group.Members {
		e.Roster = append(e.Roster, peerFields{peer.Name, peer.Identity[:]})
	}
	return e
}

// Event implements [ui.Event].
func (KeyEvent) Event() string { return "key" }

// Human needs no escaping: package member admits only printable names.
func (e KeyEvent) Human() string {
	var names []string
	for _, peer := range e.Roster {
		names = append(names, peer.Name)
	}
	publicKey := e.PublicKey.String()
	if publicKey == "" {
		publicKey = "withheld until every member has confirmed the key"
	}
	if e.Path != "" {
		publicKey += "  at " + e.Path
	}
	if e.XPub != "" {
		publicKey += "\n  xpub         " + e.XPub
	}
	if e.Left {
		names = append(names, "and no longer "+e.Self)
	}
	return fmt.Sprintf("%s: %s, %d of %d, purpose %s, epoch %d\n  public key   %s\n  members      %s\n  fingerprint  %s",
		e.Name, schemeflag.Title(e.Scheme, e.Curve), e.Threshold, e.Members, e.Purpose, e.Epoch, publicKey, strings.Join(names, ", "),
		strings.Join(fingerprintLines(e.Fingerprint), "\n               "))
}

func fingerprintLines(fingerprint string) (lines []string) {
	for words := range slices.Chunk(strings.Fields(fingerprint), wordsPerLine) {
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

// Keys lists keys.
func Keys(u *ui.UI, keys []member.Key) {
	for _, key := range keys {
		u.Result(KeyEventOf(key))
	}
}

// WarnIfNotBackedUp urges a backup of a share that has none.
func WarnIfNotBackedUp(u *ui.UI, h *local.Home, key member.Key) {
	if !key.BackedUp && !key.Left {
		u.Progress("Your share of %s at epoch %d has no backup. Run: %s", key.Name, key.Epoch, h.Command("backup", "FILE"))
	}
}

// Group shows a full roster, for its members to compare.
func Group(u *ui.UI, g member.Group) {
	lines := []string{"", fmt.Sprintf("The group for %s is full: %s, %d of %d, purpose %s.", g.Name, schemeflag.Title(g.Scheme, g.Curve), g.Threshold, len(g.Members), g.Purpose)}
	for _, peer := range g.Members {
		lines = append(lines, fmt.Sprintf("  %s  %s", peer.Identity, peer.Name))
	}
	if g.OldKey != nil {
		lines = append(lines, fmt.Sprintf("This is a %s of an existing key. Check it against a source of your own: %x", g.Origin, g.OldKey))
	}
	lines = append(lines, "Compare this fingerprint with every member, by voice or in person:")
	for _, words := range fingerprintLines(g.Fingerprint) {
		lines = append(lines, "  "+words)
	}
	if g.Threshold == len(g.Members) {
		lines = append(lines, "Every member must sign. If one loses their home or passphrase, the key and all that it guards are lost.")
	}
	u.ProgressLines(append(lines, ""))
}

// WarnOfParticipants urges a backup of the participant keys that have none.
func WarnOfParticipants(u *ui.UI, h *local.Home, participants []member.Participant) {
	for _, p := range participants {
		if !p.BackedUp {
			u.Progress("%s has no backup, and with MuSig2 one lost key loses the funds. Run: %s", p.Name, h.Command("backup", "FILE"))
		}
	}
}

// Participants lists participant keys among a home's other keys.
func Participants(u *ui.UI, participants ...member.Participant) {
	for _, p := range participants {
		xpub, _ := derive.XPub(p.Key.PublicKey, p.Key.ChainCode) // the key is computed from its secret
		u.Result(Participant(p, xpub, p.Name+"  a MuSig2 participant key, held alone\n  "+xpub))
	}
}

// Participant is the event of a participant key.
func Participant(p member.Participant, xpub, human string) ui.Event {
	return ui.NewEvent("participant", participantFields{p.Name, xpub, p.Key.PublicKey, p.BackedUp}, human)
}

type participantFields struct {
	Name      string `json:"name"`
	XPub      string `json:"xpub"`
	PublicKey ui.Hex `json:"public_key"`
	BackedUp  bool   `json:"backed_up"`
}
