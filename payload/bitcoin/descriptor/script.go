package descriptor

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/btc/miniscript"
)

// A scriptExpression is the script of wsh() or of a leaf, with a key for each of its places.
type scriptExpression struct {
	*miniscript.Script
	context miniscript.Context
	keys    []*keyExpression
	// signatures and locks are the least of any way to spend.
	signatures int
	locks      miniscript.Locks
}

// scriptTerms lends the descriptor's parser to miniscript's.
type scriptTerms struct {
	*parser
	found  []*keyExpression
	starts []int
}

func (t *scriptTerms) Key(at int) (end int, err error) {
	t.at = at
	t.found, t.starts = append(t.found, t.keyExpression()), append(t.starts, at)
	return t.at, t.err
}

func (t *scriptTerms) Number(at int, field string) (value uint32, end int, err error) {
	t.at = at
	value = t.number(field)
	return value, t.at, t.err
}

func (p *parser) scriptExpression(context miniscript.Context) *scriptExpression {
	terms := &scriptTerms{parser: p}
	script, end, err := miniscript.Parse(p.text, p.at, context, terms)
	if err != nil {
		p.failAt(end, "%w", err)
		return nil
	}
	if p.at = end; !script.MayRepeatKeys() {
		terms.refuseRepeats()
	}
	e := &scriptExpression{Script: script, context: context, keys: terms.found}
	e.signatures, e.locks = script.Least()
	return e
}

func (t *scriptTerms) refuseRepeats() {
	for branch := range max(t.branches, 1) {
		seen := map[string]bool{}
		for i, k := range t.found {
			id := k.identity(branch)
			if seen[id] {
				t.failAt(t.starts[i], "this key is in the script twice, so a signature for one place would serve for the other; give each place its own path, such as /<2;3>/*")
				return
			}
			seen[id] = true
		}
	}
}

// identity leaves out what does not change a key, and derives nothing, which would be slow.
func (k *keyExpression) identity(branch int) string {
	var base []string
	switch {
	case k.participants != nil:
		for _, participant := range k.participants {
			base = append(base, participant.identity(branch))
		}
		slices.Sort(base)
	case k.extended != nil:
		base = []string{string(k.extended.key[1:])}
	default:
		base = []string{string(compressed(k.plain)[1:])}
	}
	path := make([]uint32, len(k.steps))
	for i, step := range k.steps {
		path[i] = onBranch(step, branch)
	}
	return fmt.Sprint(strings.Join(base, ","), path, k.wildcard)
}

func (at position) script(e *scriptExpression) (script []byte, keys []Key, err error) {
	if keys, err = at.keys(e.keys); err != nil {
		return nil, nil, err
	}
	written := func(k Key) []byte {
		if e.context == miniscript.Tapscript {
			return k.PublicKey[1:]
		}
		return k.PublicKey
	}
	if e.Sorted() {
		slices.SortStableFunc(keys, func(a, b Key) int { return bytes.Compare(written(a), written(b)) })
	}
	pushes := make([][]byte, len(keys))
	for i, k := range keys {
		pushes[i] = written(k)
	}
	return e.Encode(pushes), keys, nil
}
