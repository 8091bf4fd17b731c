package erc7730

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/base/prose"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

// choose returns the one format that the descriptors have for a selector or a type, and its file, or nil if they have none.
func choose(candidates []*descriptor.Descriptor, id string) (format *descriptor.Format, file string, err error) {
	for _, d := range candidates {
		isRefined := slices.ContainsFunc(candidates, func(other *descriptor.Descriptor) bool { return refines(other, d) })
		switch own := d.Formats[id]; {
		case own == nil || isRefined:
		case format == nil:
			format, file = own, d.File
		case !reflect.DeepEqual(format, own):
			return nil, "", disagreement(file, d.File, own.Name)
		}
	}
	return format, file, nil
}

// refines reports whether a includes b, and so has the last word.
func refines(a, b *descriptor.Descriptor) bool { return slices.Contains(a.Includes, b.File) }

// conflicts foresees what choose would refuse, for two descriptors of one contract.
func conflicts(a, b *descriptor.Descriptor) []error {
	if refines(a, b) || refines(b, a) || !canShareDomain(a, b) {
		return nil
	}
	var names []string
	for id, format := range a.Formats {
		if other := b.Formats[id]; other != nil && !reflect.DeepEqual(format, other) {
			names = append(names, format.Name)
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return []error{disagreement(a.File, b.File, prose.List(slices.Compact(names)))}
}

func canShareDomain(a, b *descriptor.Descriptor) bool {
	for name, value := range a.Domain {
		if other, has := b.Domain[name]; has && !strings.EqualFold(other, value) {
			return false
		}
	}
	return a.Separator == b.Separator || a.Separator == [32]byte{} || b.Separator == [32]byte{}
}

func disagreement(a, b, about string) error {
	return fmt.Errorf("%s and %s disagree about %.200s on one contract, so neither is shown for that; remove one of them", a, b, about)
}
