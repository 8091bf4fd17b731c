package upstream

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const (
	placeholder = "[hidden]"
	// Shorter parts of an address, such as "v3" or "eth", are ordinary words.
	shortestInText = 6
	// A result is changed only for what cannot be in it by chance.
	shortestInResult = 16
)

// secrets are the parts of an address that may be credentials, the longest first. Providers quote them in errors.
type secrets []string

func secretsIn(address string) secrets {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := u.User.Password()
	parts := []string{u.Hostname(), u.User.Username(), u.User.String()}
	if u.User != nil {
		parts = append(parts, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	for label := range strings.SplitSeq(u.Hostname(), ".") {
		if len(label) >= shortestInResult { // shorter ones name the provider or the chain
			parts = append(parts, label)
		}
	}
	parts = append(parts, strings.FieldsFunc(u.EscapedPath()+"/"+u.Path+"/"+u.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=", r) })...)
	for _, values := range u.Query() {
		parts = append(parts, values...)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestInText })
	if password != "" {
		parts = append(parts, password)
	}
	slices.SortFunc(parts, func(a, b string) int { return len(b) - len(a) })
	return parts
}

func (s secrets) fromText(text string) string {
	var pairs []string
	for _, secret := range s {
		pairs = append(pairs, secret, placeholder)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (s secrets) fromResult(result []byte) []byte {
	for _, secret := range s {
		if len(secret) >= shortestInResult && bytes.Contains(result, []byte(secret)) {
			result = bytes.ReplaceAll(result, []byte(secret), []byte(placeholder))
		}
	}
	return result
}
