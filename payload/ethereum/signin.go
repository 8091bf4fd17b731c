package ethereum

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/eth"
)

const (
	signInPhrase = " wants you to sign in with your Ethereum account:"
	// maxSiteLength is beyond the longest name in the DNS with a scheme and a port.
	maxSiteLength = 300
)

// The parts of RFC 3986 that the grammar of ERC-4361 uses.
const (
	uriScheme    = `[A-Za-z][A-Za-z0-9+.-]*`
	uriPlain     = `A-Za-z0-9._~!$&'()*+,;=\-` // unreserved and sub-delims
	uriEscape    = `%[[:xdigit:]]{2}`
	uriDelimiter = `:/?#\[\]@`
)

var (
	leadingScheme = regexp.MustCompile(`^` + uriScheme + `://`)
	authorityForm = regexp.MustCompile(`^(?:(?:[:` + uriPlain + `]|` + uriEscape + `)*@)?(\[[:` + uriPlain + `]+\]|(?:[` + uriPlain + `]|` + uriEscape + `)+)(?::[0-9]*)?$`)
	uriForm       = regexp.MustCompile(`^` + uriScheme + `:(?:[` + uriPlain + uriDelimiter + `]|` + uriEscape + `)*$`)
	statementForm = regexp.MustCompile(`^[ ` + uriPlain + uriDelimiter + `]*$`)
	requestIDForm = regexp.MustCompile(`^(?:[@:` + uriPlain + `]|` + uriEscape + `)*$`)
	accountForm   = regexp.MustCompile(`^0x[[:xdigit:]]{40}$`)
	chainIDForm   = regexp.MustCompile(`^[0-9]{1,78}$`)
	nonceForm     = regexp.MustCompile(`^[A-Za-z0-9]{8,}$`)
	timeForm      = regexp.MustCompile(`^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:[Zz]|[+-][0-9]{2}:[0-9]{2})$`)
)

// A signIn is a personal message that follows ERC-4361. Its texts are as written, and empty where absent.
type signIn struct {
	// site is the domain, after its scheme if it has one.
	site, host                   string
	account                      address
	statement, uri, chainID      string
	issuedAt, expires, notBefore string
	resources                    []string
}

func parseSignIn(text string) (*signIn, error) {
	r := &signInReader{lines: strings.SplitN(text, "\n", maxValues)}
	in := new(signIn)
	in.site = strings.TrimSuffix(r.take("", "a domain and the words of a sign-in", func(line string) bool {
		site, found := strings.CutSuffix(line, signInPhrase)
		return found && len(site) <= maxSiteLength && authorityForm.MatchString(domainOf(site))
	}), signInPhrase)
	account := r.take("", "an address with the right checksum", func(line string) bool {
		_, err := eth.ParseAddress(line)
		return err == nil && accountForm.MatchString(line)
	})
	r.takeBlank()
	if len(r.lines) > 1 && r.lines[1] == "" {
		in.statement = r.take("", "a statement in the characters of a URI and blanks", statementForm.MatchString)
	}
	r.takeBlank()
	in.uri = r.take("URI: ", "a URI", isURI)
	r.take("Version: ", "1", func(version string) bool { return version == "1" })
	in.chainID = r.take("Chain ID: ", "a decimal number", chainIDForm.MatchString)
	r.take("Nonce: ", "at least 8 letters or digits", nonceForm.MatchString)
	in.issuedAt = r.take("Issued At: ", "an RFC 3339 time", isTime)
	in.expires = r.takeIfThere("Expiration Time: ", "an RFC 3339 time", isTime)
	in.notBefore = r.takeIfThere("Not Before: ", "an RFC 3339 time", isTime)
	r.takeIfThere("Request ID: ", "a segment of a URI's path", requestIDForm.MatchString)
	if r.isAt("Resources:") {
		for r.take("Resources:", "nothing more", isEmpty); r.isAt(""); {
			in.resources = append(in.resources, r.take("- ", "a URI", isURI))
		}
	}
	if r.isAt("") {
		r.err = fmt.Errorf("line %d is one too many", r.taken+1)
	}
	if r.err != nil {
		return nil, r.err
	}
	in.account, _ = eth.ParseAddress(account)
	in.host = strings.Trim(authorityForm.FindStringSubmatch(domainOf(in.site))[1], "[]")
	return in, nil
}

func domainOf(site string) string { return site[len(leadingScheme.FindString(site)):] }

func isEmpty(text string) bool { return text == "" }

func isURI(text string) bool {
	_, err := url.Parse(text)
	return err == nil && uriForm.MatchString(text)
}

func isTime(text string) bool {
	_, err := time.Parse(time.RFC3339, strings.ToUpper(text))
	return err == nil && timeForm.MatchString(text)
}

// A signInReader takes lines in their order, and none after its first error.
type signInReader struct {
	lines []string
	taken int
	err   error
}

func (r *signInReader) isAt(label string) bool {
	return r.err == nil && len(r.lines) > 0 && strings.HasPrefix(r.lines[0], label)
}

// take returns what follows the label.
func (r *signInReader) take(label, what string, isValid func(string) bool) (value string) {
	switch {
	case r.isAt(label) && isValid(r.lines[0][len(label):]):
		value, r.lines, r.taken = r.lines[0][len(label):], r.lines[1:], r.taken+1
	case r.err != nil:
	case label == "":
		r.err = fmt.Errorf("line %d must be %s", r.taken+1, what)
	default:
		r.err = fmt.Errorf("line %d must be %q and %s", r.taken+1, label, what)
	}
	return value
}

func (r *signInReader) takeBlank() { r.take("", "empty", isEmpty) }

func (r *signInReader) takeIfThere(label, what string, isValid func(string) bool) string {
	if !r.isAt(label) {
		return ""
	}
	return r.take(label, what, isValid)
}
