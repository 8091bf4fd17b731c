// Package pemfile reads the files that TLS needs, for client and server alike.
package pemfile

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
)

// Authorities reads trusted certificates. Without a file it returns nil, which
// to package tls means the system's.
func Authorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("the certificate authority: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("%q has no PEM certificate", file)
	}
	return pool, nil
}

// ShareAuthority reports whether either file contains an authority that the other trusts.
func ShareAuthority(a, b string) bool { return trusts(a, b) || trusts(b, a) }

func trusts(file, other string) bool {
	roots, _ := Authorities(file) // a file that cannot be read trusts nobody
	rest, _ := os.ReadFile(other)
	for roots != nil {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			break
		}
		if authority, err := x509.ParseCertificate(block.Bytes); err == nil {
			if _, err := authority.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}); err == nil {
				return true
			}
		}
	}
	return false
}

// Identity reads a certificate and its key, if either is named.
func Identity(certFile, keyFile string) ([]tls.Certificate, error) {
	switch {
	case certFile == "" && keyFile == "":
		return nil, nil
	case certFile == "" || keyFile == "":
		return nil, errors.New("a TLS certificate and its key are needed together")
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("the TLS certificate and key: %w", err)
	}
	return []tls.Certificate{certificate}, nil
}
