// Package walletfile reads the files in which Bitcoin wallets export their
// descriptors, and writes the forms that they import. The code is unaudited.
//
// Start with [Read]. It takes a plain descriptor, several with comment lines, JSON
// from Bitcoin Core, Specter or Liana, a BSMS record (BIP-129), a wallet policy
// (BIP-388), or Electrum's zpub or vpub. No error quotes a private key.
package walletfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// MaxSize is the most bytes that a file may have. Some backups hold a wallet's whole history.
const MaxSize = 16 << 20

const (
	maxDescriptors = 100
	// maxDescriptorBytes bounds them all together, and has room for a wallet beside its two branches.
	maxDescriptorBytes = 4 * descriptor.MaxSize
)

var (
	// ErrUnknownForm is for text that is no descriptor and no wallet file at all.
	ErrUnknownForm = errors.New("this is neither a descriptor nor a wallet file")

	errPrivate = errors.New("the wallet has what looks like a private key; keep this copy secret, and export the public keys alone, as Bitcoin Core's listdescriptors does without true")
	errTooMuch = fmt.Errorf("a wallet file may have at most %d descriptors, of %d KiB in all", maxDescriptors, maxDescriptorBytes>>10)

	extendedPrivateKey = lazily(`prv[1-9A-HJ-NP-Za-km-z]{100}`)
	preamble           = regexp.MustCompile(`^((#|//|` + fence + `)[^\r\n]*\s*)*`)
	jsonStart          = regexp.MustCompile(`^(\{|\[\s*[{"\]])`)
)

// Read returns the one wallet in a descriptor or a wallet file. Of several, it
// takes the one that has the key, which may be nil. Whatever the form, the result
// is the plain descriptor, and has that descriptor's ID.
func Read(text string, key *payload.Key) (*descriptor.Descriptor, error) {
	wallets, err := List(text)
	if err != nil {
		return nil, err
	}
	if len(wallets) == 1 {
		return wallets[0], nil
	}
	own := slices.DeleteFunc(slices.Clone(wallets), func(d *descriptor.Descriptor) bool {
		first, err := d.Derive(0, 0)
		return err != nil || len(first.Find(key)) == 0
	})
	switch {
	case len(own) == 1:
		return own[0], nil
	case len(own) > 1:
		return nil, fmt.Errorf("the key is in %d of the file's wallets; give one of them alone as the descriptor: %s", len(own), enumerate(own))
	case key != nil:
		return nil, fmt.Errorf("the key is in none of the file's %d wallets: %s", len(wallets), enumerate(wallets))
	}
	return nil, fmt.Errorf("the file has %d wallets; name a key, or give one of them alone as the descriptor: %s", len(wallets), enumerate(wallets))
}

func enumerate(wallets []*descriptor.Descriptor) string {
	const most, longest = 8, 1000
	var texts []string
	for _, d := range wallets[:min(most, len(wallets))] {
		text := d.String()
		if len(text) > longest {
			text = text[:longest/10] + "…"
		}
		texts = append(texts, text)
	}
	if len(wallets) > most {
		texts = append(texts, fmt.Sprintf("%d more", len(wallets)-most))
	}
	return strings.Join(texts, " and ")
}

// List returns all the wallets in a file, of which there is at least one. The
// descriptors for receiving and for change make one wallet. Where a file has
// others, it leaves out those of a type that Tutti does not sign, such as pkh().
func List(text string) ([]*descriptor.Descriptor, error) {
	if d, err := descriptor.Parse(text); err == nil {
		return []*descriptor.Descriptor{d}, nil
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("a wallet file may have at most %d MiB", MaxSize>>20)
	}
	if extendedPrivateKey().MatchString(text) {
		return nil, errPrivate
	}
	entries, err := readEntries(trim(text))
	if err != nil {
		return nil, err
	}
	return walletsOf(entries)
}

func readEntries(text string) ([]entry, error) {
	if bare := strings.TrimSuffix(text[len(preamble.FindString(text)):], fence); jsonStart.MatchString(bare) {
		return readJSON(bare)
	}
	lines, err := contentLines(text)
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0 && text != "":
		return nil, errors.New("the wallet file has only comments")
	case len(lines) == 0:
		return nil, errors.New("the descriptor: it is empty")
	case strings.HasPrefix(lines[0].text, "BSMS"):
		return readBSMS(lines)
	case strings.Contains(lines[0].text, "(") && placeholder.MatchString(lines[0].text):
		return readPolicyLines(lines)
	case len(lines) == 1 && loneKey().MatchString(lines[0].text):
		return readLoneKey(lines[0].text)
	}
	if err := nameUnsupported(lines); err != nil {
		return nil, err
	}
	return readDescriptorLines(lines)
}

// trim also drops the invisible marks that come with copied text.
func trim(text string) string {
	return strings.TrimFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
}

// lazily is for patterns with long counted repeats, which every command would otherwise compile as it starts.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
