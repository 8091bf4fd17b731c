package bitcoin

import (
	"bytes"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/share/derive"
)

// A search finds scripts of the key's default wallet that come without a path.
// It derives each address at most once, however many scripts are sought.
type search struct {
	byScript map[string]child
	// next counts through both branches of each index in turn.
	next      uint32
	foundCoin bool
}

// searchCoin returns the child that spends an input's script alone, if there is one.
func (o *owner) searchCoin(m *psbt.Map, script []byte) []child {
	found := o.searchScript(inputSide.hints(m), script)
	o.search.foundCoin = o.search.foundCoin || len(found) > 0
	return found
}

// searchChange spares other PSBTs a whole search for each payee: a wallet that gives its coins' paths gives its change's too.
func (o *owner) searchChange(m *psbt.Map, script []byte) []child {
	if !o.search.foundCoin {
		return nil
	}
	return o.searchScript(outputSide.hints(m), script)
}

func (o *owner) searchScript(hints []psbt.Derivation, script []byte) []child {
	s := &o.search
	if len(hints) > 0 {
		return nil
	}
	if named := o.plainScript(o.named); len(script) != len(named) || script[0] != named[0] || bytes.Equal(script, named) {
		return nil
	}
	if s.byScript == nil {
		s.byScript = map[string]child{}
	}
	for ; s.byScript[string(script)].key == nil && s.next < 2*descriptor.SearchRange; s.next++ {
		path := derive.Path{s.next % 2, s.next / 2}
		if key, err := o.Child(path); err == nil { // BIP-32 skips an index that has no key
			s.byScript[string(o.plainScript(child{path, key}))] = child{path, key}
		}
	}
	if c, found := s.byScript[string(script)]; found {
		return []child{c}
	}
	return nil
}
