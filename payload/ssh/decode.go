// Package ssh makes OpenSSH's file signatures (SSHSIG) with an Ed25519 key, as
// ssh-keygen -Y verify and git accept them. Start with [Decode]; docs/reference/ssh.md has
// the details.
package ssh

import (
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/internal/params"
	"github.com/tutti/tutti/share/derive"
)

const (
	// ParamNamespace is the one parameter, and is required. It says what the
	// signature is for, such as "file" or "git".
	ParamNamespace = "namespace"

	maxFileSize = 64 << 20
	// The preamble keeps a file's signature from passing for a login.
	preamble      = "SSHSIG"
	version       = 1
	hashAlgorithm = "sha512"
)

// Decode is a [payload.Decoder] whose data is the file itself. The output's text
// is the armoured signature; its fields are "namespace" and "public_key".
func Decode(request payload.Request, key *payload.Key) (payload.Payload, error) {
	f := &file{content: request.Data, namespace: request.Params[ParamNamespace], path: request.Path}
	err := errors.Join(params.Check(request.Params, ParamNamespace), checkWord("namespace", f.namespace, ""))
	switch {
	case err != nil:
		return nil, err
	case len(f.content) > maxFileSize:
		return nil, fmt.Errorf("the file has %d bytes, and the limit is %d MiB; sign a list of checksums", len(f.content), maxFileSize>>20)
	case key == nil:
		return f, nil
	case key.Algorithm != payload.Ed25519:
		return nil, fmt.Errorf("an SSH signature needs an Ed25519 key, not one for %s", key.Algorithm)
	}
	child, err := key.Child(request.Path)
	if err == nil {
		f.signer, err = ssh.NewPublicKey(ed25519.PublicKey(child))
	}
	if err != nil {
		return nil, err
	}
	digest := sha512.Sum512(f.content)
	f.signed = withPreamble(struct {
		Namespace, Reserved, Hash string
		Digest                    []byte
	}{f.namespace, "", hashAlgorithm, digest[:]})
	return f, nil
}

func withPreamble(fields any) []byte { return append([]byte(preamble), ssh.Marshal(fields)...) }

type file struct {
	content   []byte
	namespace string
	path      derive.Path
	// Without a key, signer and signed are nil.
	signer ssh.PublicKey
	signed []byte
}

func (f *file) Describe() payload.Summary {
	s := payload.Summary{
		Title: "a file", Chain: "ssh", Content: f.content,
		Lines:   []payload.Line{{Label: "for", Text: "the SSH namespace " + f.namespace}},
		Effects: []payload.Effect{{Action: payload.Message, To: f.namespace}},
	}
	if s.Content == nil {
		s.Content = []byte{}
	}
	if f.signer != nil {
		s.Lines = append(s.Lines, payload.Line{Label: "key", Text: ssh.FingerprintSHA256(f.signer)})
	}
	if f.namespace == gitNamespace {
		describeGitObject(&s)
	}
	return s
}

func (f *file) Jobs() []payload.Job {
	if f.signer == nil {
		return nil
	}
	return []payload.Job{{Path: f.path, Message: f.signed}}
}

func (f *file) Finish(signatures []payload.Signature) (payload.Output, error) {
	if f.signer == nil || len(signatures) != 1 {
		return payload.Output{}, errors.New("a file takes a key and its one signature")
	}
	signature := &ssh.Signature{Format: ssh.KeyAlgoED25519, Blob: signatures[0].Bytes}
	if err := f.signer.Verify(f.signed, signature); err != nil {
		return payload.Output{}, err
	}
	blob := withPreamble(struct {
		Version                   uint32
		PublicKey                 []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}{version, f.signer.Marshal(), f.namespace, "", hashAlgorithm, ssh.Marshal(signature)})
	return payload.Output{
		Text:   string(pem.EncodeToMemory(&pem.Block{Type: "SSH SIGNATURE", Bytes: blob})),
		Fields: map[string]string{"namespace": f.namespace, "public_key": keyLine(f.signer)},
	}, nil
}

// Purpose is that of the keys that sign these payloads.
const Purpose payload.Purpose = "ssh"

func init() {
	payload.Register(payload.Kind{
		Purpose: Purpose, Algorithms: []payload.Algorithm{payload.Ed25519}, Decode: Decode, Address: payload.ChildAddress(PublicKey),
	})
}
