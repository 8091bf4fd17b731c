package walletfile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	placeholder = regexp.MustCompile(`@\d+`)
	keyLabel    = regexp.MustCompile(`^@(\d+)[\s:=]+`)
	// withPath is a placeholder, or a musig() of some, that has its path.
	withPath = regexp.MustCompile(`(@\d+|musig\([^()]*\))\s*/`)
)

// readPolicyLines takes a template, and then a key on each line, with or without its @0.
func readPolicyLines(lines []line) ([]entry, error) {
	template, lines := takeDescriptor(lines)
	keys := make([]string, len(lines))
	for i, l := range lines {
		keys[i] = l.text
		if label := keyLabel.FindStringSubmatch(l.text); label != nil && label[1] != strconv.Itoa(i) {
			return nil, fmt.Errorf("line %d of the wallet policy must have the key @%d, since the keys go in order", l.number, i)
		} else if label != nil {
			keys[i] = l.text[len(label[0]):]
		}
	}
	return readPolicy(template, keys)
}

// readPolicy puts BIP-388's keys into its template.
func readPolicy(template string, keys []string) ([]entry, error) {
	switch {
	case len(keys) == 0:
		return nil, errors.New("this is a wallet policy's template without its keys; put them below it, one on each line")
	case strings.Contains(template, "#"):
		return nil, errors.New("the wallet policy's template has a checksum, which only a whole descriptor takes; remove it")
	case len(template) > maxDescriptorBytes:
		return nil, errTooMuch
	}
	unused, seen := map[int]bool{}, map[string]bool{}
	for i, key := range keys {
		if !loneKey().MatchString(key) {
			return nil, fmt.Errorf("the wallet policy's key @%d must be an xpub, with or without an origin, and with no path after it", i)
		}
		xpub := key[strings.Index(key, "]")+1:]
		if seen[xpub] {
			return nil, fmt.Errorf("the wallet policy's key @%d is the same as an earlier one", i)
		}
		unused[i], seen[xpub] = true, true
	}
	var text strings.Builder
	end := 0
	for _, at := range placeholder.FindAllStringIndex(template, -1) {
		i, err := strconv.Atoi(template[at[0]+1 : at[1]])
		if err != nil || i >= len(keys) {
			return nil, fmt.Errorf("the wallet policy has the keys @0 to @%d, and its template asks for %.12s", len(keys)-1, template[at[0]:at[1]])
		}
		if text.WriteString(template[end:at[0]] + keys[i]); text.Len() > maxDescriptorBytes {
			return nil, errTooMuch
		}
		delete(unused, i)
		end = at[1]
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("the wallet policy's template does not use the key @%d", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	if bare := placeholder.FindString(withPath.ReplaceAllString(template, "")); bare != "" {
		return nil, fmt.Errorf("the wallet policy's template has no path after %.12s, so its addresses would be no wallet's; the usual one is /**", bare)
	}
	return []entry{{text: text.String() + template[end:]}}, nil
}
