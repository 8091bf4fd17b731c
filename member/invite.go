package member

import (
	"bytes"
	"encoding/base32"
	"errors"
	"strings"
	"unicode"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/relay"
)

const (
	inviteVersion      = 1
	invitePrefix       = "tutti1"
	inviteChecksumSize = 5
	maxInviteLength    = 16 << 10
)

// An invite is all that a newcomer needs to find a group and to know its creator.
type invite struct {
	_       struct{} `cbor:",toarray"`
	Creator ceremony.ID
	Secret  [16]byte
	// Pass earns a newcomer's seat. In a reshare the old members get the secret without it.
	Pass [16]byte
	Via  []byte // a path need not be UTF-8
}

func newInvite(creator ceremony.ID, connection relay.Relay) *invite {
	i := &invite{Creator: creator, Via: []byte(connection.Address())}
	hedge.Read(i.Secret[:])
	hedge.Read(i.Pass[:])
	return i
}

// address is the creator's choice of relay, and so gets none of this member's
// credentials: neither now, nor from the task and the key that remember it.
func (i invite) address(options Options) []byte {
	if via := string(i.Via); options.Via == "" && options.Relay == nil && relay.IsNATS(via) {
		report(options.Trace.Connecting, via)
	}
	return []byte(relay.Anonymous(string(i.Via)))
}

// voucher shows that whoever asks for a seat has the whole invite.
func (i invite) voucher(s seat) []byte {
	sum := transcript.Sum("tutti/invite/voucher", i.Pass[:], wire.Marshal(s))
	return sum[:]
}

func inviteEncoding() *base32.Encoding {
	return base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)
}

func inviteChecksum(body []byte) []byte {
	sum := transcript.Sum("tutti/invite", body)
	return sum[:inviteChecksumSize]
}

func (i invite) encode() string {
	body := wire.MarshalVersion(inviteVersion, i)
	return invitePrefix + inviteEncoding().EncodeToString(append(body, inviteChecksum(body)...))
}

func (i invite) channel() *ceremony.Channel { return ceremony.NewChannel(i.Secret[:]) }

// parseInvite undoes what mail and chat programs do to a long word. Its errors
// never quote the text, which is a secret.
func parseInvite(text string) (invite, error) {
	var i invite
	if len(text) > maxInviteLength {
		return i, failf(BadInput, "the invite is longer than %d KiB", maxInviteLength>>10)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark) || strings.ContainsRune("`<>.", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	text, ok := strings.CutPrefix(text, invitePrefix)
	if !ok {
		return i, failf(BadInput, "that is not an invite: an invite starts with %q", invitePrefix)
	}
	data, err := inviteEncoding().DecodeString(text)
	size := len(data) - inviteChecksumSize
	if err != nil || size < 0 || !bytes.Equal(data[size:], inviteChecksum(data[:size])) || inviteEncoding().EncodeToString(data) != text {
		return i, failf(BadInput, "the invite is cut short or mistyped; copy the whole line again")
	}
	if err := wire.UnmarshalVersion(inviteVersion, data[:size], &i); errors.Is(err, wire.ErrVersion) {
		return i, failf(BadInput, "the invite comes from a newer release: %w", err)
	} else if err != nil {
		return i, failf(BadInput, "the invite is malformed")
	}
	return i, nil
}
