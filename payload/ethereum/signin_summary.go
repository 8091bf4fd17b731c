package ethereum

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

const (
	// maxSignInItems bounds the resources, grants and claimed domains that are listed.
	maxSignInItems = 16
	maxSignInText  = 300
	reCapPrefix    = "urn:recap:"
	// unnamedDomain is no host's name. An empty one would pass for a plain message.
	unnamedDomain = "(unnamed)"
)

var (
	// signInWords is wider than ERC-4361, since servers differ in what they take.
	signInWords = regexp.MustCompile(`(?i)wants[\s\pZ]+you[\s\pZ]+to[\s\pZ]+sign[\s\pZ-]*in[\s\pZ]+with[\s\pZ]+your`)
	dottedName  = regexp.MustCompile(`[\pL\pN]\.[\pL\pN]`)
)

// describeSignIn gives a message one effect for each domain that might take it, and is false if there is none.
func describeSignIn(s *report.Report, message string) bool {
	domains := claimedDomains(message)
	if len(domains) == 0 {
		return false
	}
	for _, domain := range domains[:min(len(domains), maxSignInItems)] {
		s.Add(payload.Effect{Action: payload.Message, To: domain})
	}
	if len(domains) > maxSignInItems {
		s.Add(payload.Effect{Action: payload.Call})
	} else if strings.Contains(strings.ToLower(message), reCapPrefix) {
		s.Add(payload.Effect{Action: payload.Call, To: domains[0]}) // no policy knows what those powers can do
	}
	in, err := parseSignIn(message)
	if err == nil {
		in.describe(s)
		domains, err = domains[1:], fmt.Errorf("it is a sign-in to %s as well", in.site)
	} else if strings.Contains(strings.ToLower(message), reCapPrefix) {
		s.Warn("it may hold a ReCap (ERC-5573), which GRANTS POWERS to act for the account")
	}
	if len(domains) > 0 {
		s.Warn("this looks like a SIGN-IN to %s, and a lenient server may let whoever holds the signature in, although %v", shortened(fmt.Sprintf("%q", domains), maxSignInText), err)
	}
	return true
}

// claimedDomains takes the word before each mention of a sign-in, and the other
// names on that word's line. It stops once it has more than can be listed.
func claimedDomains(message string) (domains []string) {
	for len(domains) <= maxSignInItems {
		mention := signInWords.FindStringIndex(message)
		if mention == nil {
			break
		}
		before := strings.TrimRightFunc(message[:mention[0]], isBlank)
		words := strings.Fields(before[strings.LastIndexByte(before, '\n')+1:])
		if len(words) == 0 {
			words = []string{unnamedDomain}
		}
		for i, word := range slices.Backward(words) {
			domain := shortened(strings.ToLower(cmp.Or(domainOf(word), unnamedDomain)), maxSiteLength)
			if isName := i == len(words)-1 || dottedName.MatchString(word); isName && len(domains) <= maxSignInItems && !slices.Contains(domains, domain) {
				domains = append(domains, domain)
			}
		}
		message = message[mention[1]:]
	}
	return domains
}

func (in *signIn) describe(s *report.Report) {
	s.Title = "an Ethereum sign-in (ERC-4361) to " + in.site
	s.Line("site", "%s, which lets in whoever holds the signature; sign only if you began this there yourself", in.site)
	s.Line("account", "%s", s.Name(in.account))
	if in.statement != "" {
		s.Line("says", "%q", shortened(in.statement, maxSignInText))
	}
	s.Line("URI", "%s", shortened(in.uri, maxSignInText))
	s.Line("chain", "%s", in.chainID)
	s.Line("issued", "%s", shortened(in.issuedAt, maxSignInText))
	if in.notBefore != "" {
		s.Line("starts", "%s", shortened(in.notBefore, maxSignInText))
	}
	s.Line("expires", "%s", cmp.Or(shortened(in.expires, maxSignInText), "never, unless the site has a rule of its own"))
	listSome(s, "resource", in.resources)

	if s.Signer != nil && !s.IsSigner(in.account) {
		s.Warn("it signs in as %s, which is NOT the signing account; a contract that this account owns, such as a Safe, may take the signature for its own", in.account)
	}
	in.warnOfOtherHosts(s)
	in.describeReCaps(s)
}

// warnOfOtherHosts also finds the parts that can be spelt like a host, and are read before the real one.
func (in *signIn) warnOfOtherHosts(s *report.Report) {
	if scheme := strings.ToLower(leadingScheme.FindString(in.site)); !slices.Contains([]string{"", "https://", "http://"}, scheme) {
		s.Warn("the site is %s: what stands before the :// is only a scheme", in.host)
	}
	if strings.Contains(in.site, "@") {
		s.Warn("the site is %s: what stands before the @ is only a user's name", in.host)
	}
	switch uri, err := url.Parse(in.uri); {
	case err != nil || !strings.EqualFold(uri.Hostname(), in.host):
		s.Warn("its URI, %s, is not on the host %s that asks for the sign-in", shortened(in.uri, maxSignInText), in.host)
	case uri.User != nil:
		s.Warn("its URI is on %s: what stands before the @ is only a user's name", in.host)
	}
}

func listSome(s *report.Report, label string, items []string) {
	for _, item := range items[:min(len(items), maxSignInItems)] {
		s.Line(label, "%s", shortened(item, maxSignInText))
	}
	if more := len(items) - maxSignInItems; more > 0 {
		s.Line(label, "and %d more", more)
	}
}

// describeReCaps reads the resources, since the statement need not tell the truth about them.
func (in *signIn) describeReCaps(s *report.Report) {
	var grants []string
	for _, resource := range in.resources {
		if strings.HasPrefix(strings.ToLower(resource), reCapPrefix) {
			grants = append(grants, grantsOf(resource[len(reCapPrefix):])...)
		}
	}
	if len(grants) > 0 {
		listSome(s, "grants", grants)
		s.Warn("this is more than a sign-in: its ReCap (ERC-5573) GRANTS POWERS to %s, which can then act for the account at other services", shortened(in.uri, maxSignInText))
	}
}

func grantsOf(encoded string) (grants []string) {
	unreadable := []string{"powers that cannot be read"}
	text, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if err != nil {
		return unreadable
	}
	details, err := parseJSON(string(text))
	if err != nil || len(details.field("att").names) == 0 {
		return unreadable
	}
	targets := details.field("att")
	for _, target := range targets.names {
		grants = append(grants, fmt.Sprintf("on %q: %q", shortened(target, maxSignInText/2), targets.field(target).names))
	}
	return grants
}
