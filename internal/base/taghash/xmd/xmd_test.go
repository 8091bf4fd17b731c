package xmd

import (
	"bytes"
	"crypto"
	"strings"
	"testing"

	"github.com/cloudflare/circl/expander"
)

func TestExpandMatchesAnIndependentLibrary(t *testing.T) {
	message := bytes.Repeat([]byte("message"), 30)
	for _, domainLength := range []int{1, 40, maxDomain, maxDomain + 1, 1000} {
		domain := strings.Repeat("d", domainLength)
		for i, size := range []int{1, 31, 32, 33, 48, 96, 256, maxOutput} {
			input, got := message[:30*i], make([]byte, size)
			Expand(got, domain, input[:i], nil, input[i:])
			if want := expander.NewExpanderMD(crypto.SHA256, []byte(domain)).Expand(input, uint(size)); !bytes.Equal(got, want) {
				t.Errorf("wrong %d bytes under a domain of %d", size, domainLength)
			}
		}
	}
}

func TestMisusePanics(t *testing.T) {
	for domain, size := range map[string]int{"": 32, "too long an output": maxOutput + 1} {
		t.Run(domain, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			Expand(make([]byte, size), domain)
		})
	}
}
