package walletfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	checksumSize = 8
	// fence surrounds text that was copied from a chat or a Markdown page.
	fence = "```"
)

var (
	wrappedChecksum = regexp.MustCompile(`^#[qpzry9x8gf2tvdw0s3jn54khce6mua7l]{8}$`)
	trailingComment = regexp.MustCompile(`\s#\s.*`)
	descriptorStart = regexp.MustCompile(`^[a-z_]+\s*\(`)
	loneKey         = lazily(`^(?:\[[^\]]*\])?([A-Za-z]pub)[0-9A-Za-z]{100,}$`)
	settingLine     = regexp.MustCompile(`^Policy: *\d`)
	longHex         = lazily(`^[0-9a-fA-F]{128,}$`)
)

type line struct {
	number int
	text   string
}

// contentLines leaves out comments and empty lines.
func contentLines(text string) (lines []line, err error) {
	size, number := 0, 0
	for whole := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		number++
		content := trim(whole)
		isChecksum := len(lines) > 0 && strings.HasSuffix(lines[len(lines)-1].text, ")") && wrappedChecksum.MatchString(content)
		if content == "" || strings.HasPrefix(content, fence) || content[0] == '#' && !isChecksum {
			continue
		}
		if size += len(content); size > maxDescriptorBytes {
			return nil, errTooMuch
		}
		lines = append(lines, line{number, trim(trailingComment.ReplaceAllString(content, ""))})
	}
	return lines, nil
}

// readDescriptorLines lets a descriptor run over several lines, as in an email.
func readDescriptorLines(lines []line) (entries []entry, err error) {
	if !slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.text, "(") }) {
		return nil, ErrUnknownForm
	}
	for len(lines) > 0 {
		if !descriptorStart.MatchString(lines[0].text) {
			return nil, fmt.Errorf("line %d of the wallet file starts no descriptor; if it is a comment, put # before it", lines[0].number)
		}
		e := entry{place: fmt.Sprintf("line %d", lines[0].number)}
		e.text, lines = takeDescriptor(lines)
		entries = append(entries, e)
	}
	return entries, nil
}

func takeDescriptor(lines []line) (text string, rest []line) {
	var parts []string
	for depth := 0; len(lines) > 0 && (len(parts) == 0 || depth > 0); lines = lines[1:] {
		parts = append(parts, lines[0].text)
		depth += strings.Count(lines[0].text, "(") - strings.Count(lines[0].text, ")")
	}
	text = strings.Join(parts, "\n")
	if len(lines) > 0 && !descriptorStart.MatchString(lines[0].text) {
		if _, sum, hasSum := strings.Cut(text, "#"); hasSum && len(sum) < checksumSize || !hasSum && strings.HasPrefix(lines[0].text, "#") {
			return text + "\n" + lines[0].text, lines[1:]
		}
	}
	return text, lines
}

// readLoneKey is for the master public key that Electrum shows.
func readLoneKey(key string) ([]entry, error) {
	switch form := loneKey().FindStringSubmatch(key)[1]; form {
	case "xpub", "tpub":
		return nil, fmt.Errorf("this is a lone %s, which does not say what its addresses are; write wpkh(KEY/**) or tr(KEY/**), or export the wallet's descriptor", form)
	case "Zpub", "Vpub", "Ypub", "Upub":
		return nil, fmt.Errorf("this is a lone %s, which is one key of a multisig wallet; export the whole wallet's descriptor", form)
	}
	return []entry{{text: "wpkh(" + key + "/**)"}}, nil
}

// nameUnsupported recognises what people may take for a wallet file.
func nameUnsupported(lines []line) error {
	switch first := lines[0].text; {
	case slices.ContainsFunc(lines, func(l line) bool { return settingLine.MatchString(l.text) }):
		return errors.New("this is a multisig setup file for Coldcard, which is not read; export the wallet as a descriptor or as BSMS")
	case strings.HasPrefix(strings.ToLower(first), "ur:"):
		return errors.New("this is the text of a QR code, which is not read; export the wallet's descriptor to a file")
	case strings.HasPrefix(first, "cHNidP8") || strings.HasPrefix(first, "70736274ff"):
		return errors.New("this is a PSBT, which is a payment; export the wallet's descriptor")
	case len(lines) == 1 && longHex().MatchString(first):
		return errors.New("this is hex, as an encrypted BSMS record is, and is not read; export the wallet without encryption")
	}
	return nil
}
