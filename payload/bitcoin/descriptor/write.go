package descriptor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/btc"
)

const allBranches = -1

// A style says how to write a descriptor.
type style struct {
	branch  int
	network Network // empty to leave each xpub as it came
}

// String returns the descriptor with its checksum, and h for hardened steps.
func (d *Descriptor) String() string { return style{branch: allBranches}.descriptor(d) }

// ID is the first 20 bytes of the SHA-256 of [Descriptor.String], in hex. People
// compare it, since a checksum catches typing errors and anyone can forge one.
func (d *Descriptor) ID() string {
	sum := sha256.Sum256([]byte(d.String()))
	return hex.EncodeToString(sum[:20])
}

// Split returns a descriptor without <;> for each branch, with every extended key
// in the network's form, which is the only one that Bitcoin Core takes.
func (d *Descriptor) Split(network Network) ([]string, error) {
	if _, err := btc.Params(network); err != nil {
		return nil, err
	}
	texts := make([]string, d.branches)
	for branch := range texts {
		texts[branch] = style{branch, network}.descriptor(d)
	}
	return texts, nil
}

func (s style) descriptor(d *Descriptor) string {
	text := string(d.kind) + "("
	switch d.kind {
	case WSH:
		text += s.script(d.script)
	case NestedWSH:
		text += "wsh(" + s.script(d.script) + ")"
	default:
		text += s.key(d.key)
	}
	if d.tree != nil {
		text += "," + s.tree(d.tree)
	}
	text += ")"
	return text + "#" + checksum(text)
}

func (s style) tree(t *tree) string {
	if t.leaf == nil {
		return "{" + s.tree(t.left) + "," + s.tree(t.right) + "}"
	}
	return s.script(t.leaf)
}

func (s style) script(e *scriptExpression) string {
	return e.Text(func(place int) string { return s.key(e.keys[place]) })
}

func (s style) keys(keys []*keyExpression) string {
	texts := make([]string, len(keys))
	for i, k := range keys {
		texts[i] = s.key(k)
	}
	return strings.Join(texts, ",")
}

func (s style) key(k *keyExpression) string {
	var text strings.Builder
	if k.fingerprint != nil {
		fmt.Fprintf(&text, "[%x", k.fingerprint)
		for _, index := range k.origin {
			fmt.Fprintf(&text, "/%d%s", index%firstHardened, strings.Repeat("h", int(index/firstHardened)))
		}
		text.WriteString("]")
	}
	switch {
	case k.participants != nil:
		text.WriteString("musig(" + s.keys(k.participants) + ")")
	case k.extended == nil:
		text.WriteString(hex.EncodeToString(k.plain))
	case s.network == "":
		text.WriteString(k.extended.encode(k.extended.isTest))
	default:
		text.WriteString(k.extended.encode(s.network != Mainnet))
	}
	for _, step := range k.steps {
		text.WriteString("/" + s.step(step))
	}
	if k.wildcard {
		text.WriteString("/*")
	}
	return text.String()
}

func (s style) step(step []uint32) string {
	if len(step) == 1 || s.branch != allBranches {
		return fmt.Sprint(onBranch(step, s.branch))
	}
	texts := make([]string, len(step))
	for i, index := range step {
		texts[i] = fmt.Sprint(index)
	}
	return "<" + strings.Join(texts, ";") + ">"
}

func onBranch(step []uint32, branch int) uint32 {
	if len(step) == 1 {
		return step[0]
	}
	return step[branch]
}
