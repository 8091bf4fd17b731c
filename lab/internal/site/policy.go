package site

import (
	"errors"
	"html"
	"regexp"
	"strings"
)

var (
	htmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	policyTag   = regexp.MustCompile(`(?i)<meta\s[^>]*http-equiv="Content-Security-Policy"[^>]*>`)
	contentAttr = regexp.MustCompile(`(?i)\scontent="([^"]*)"`)
)

// policyHeader repeats the page's content security policy, since a worker takes
// its own from headers only, and adds what a meta tag cannot say.
func policyHeader(page []byte) (string, error) {
	var policy string
	if content := contentAttr.FindSubmatch(policyTag.Find(htmlComment.ReplaceAll(page, nil))); content != nil {
		policy = strings.Trim(strings.Join(strings.Fields(html.UnescapeString(string(content[1]))), " "), "; ")
	}
	if policy == "" {
		return "", errors.New("the lab has no index.html with a content security policy in a meta tag")
	}
	return policy + "; frame-ancestors 'none'", nil
}
