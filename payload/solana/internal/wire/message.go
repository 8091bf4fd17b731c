package wire

import (
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2/base58"
)

const (
	// AddressSize is that of an Ed25519 public key.
	AddressSize = 32
	// FeePayer is an index among the signers.
	FeePayer = 0

	packetSize  = 1232 // bounds a transaction before version 1
	maxAccounts = 256  // an index has one byte
	versionFlag = 0x80
)

// An Account is one that a message lists or loads.
type Account struct {
	// Name is the address. For an entry of a lookup table it is
	// lookup:TABLE:INDEX, which equals no address, and Key is nil.
	Name     string
	Key      []byte
	Writable bool
}

// Names keeps the accounts' order.
func Names(accounts []Account) (all []string) {
	for _, a := range accounts {
		all = append(all, a.Name)
	}
	return all
}

// An Instruction calls one program.
type Instruction struct {
	Program  string
	Accounts []Account
	Data     []byte
}

// A Message is what a transaction's signers sign.
type Message struct {
	// Version is "legacy", "v0" or "v1".
	Version string
	// Signers counts the first of the Accounts.
	Signers  int
	Accounts []Account
	// Blockhash is a recent one, or the value of a durable nonce.
	Blockhash    string
	Instructions []Instruction
	Tables       []string
	// Config is nil before version 1.
	Config *Config
}

type header struct{ signers, readOnlySigners, readOnlyOthers int }

// compiled is an instruction whose indexes are not yet checked.
type compiled struct {
	program        int
	accounts, data []byte
}

// parseMessage reads a legacy or v0 message.
func parseMessage(encoded []byte) (*Signable, error) {
	r, m := &reader{rest: encoded}, &Message{Version: "legacy"}
	isVersioned := len(encoded) > 0 && encoded[0] >= versionFlag
	if isVersioned {
		m.Version = "v0"
		if version := r.byte("version") - versionFlag; version == 1 {
			r.fail("version", "a v1 message comes before its signatures, not after them")
		} else if version != 0 {
			r.fail("version", "it is %d, and only legacy, v0 and v1 messages are known", version)
		}
	}
	h := readHeader(r)
	m.readAccounts(r, h, r.length("account count"))
	m.Blockhash = base58.Encode(r.bytes("recent blockhash", 32))
	var instructions []compiled
	for i, count := 1, r.length("instruction count"); i <= count && r.err == nil; i++ {
		field := fmt.Sprint("instruction ", i)
		instructions = append(instructions, compiled{r.byte(field + " program"), r.vector(field + " accounts"), r.vector(field + " data")})
	}
	if isVersioned {
		m.readLookups(r)
	}
	r.end()
	return m.finish(r, instructions, encoded, 1, packetSize)
}

// finish checks the indexes, and the size with the signatures and so many bytes for their count.
func (m *Message) finish(r *reader, instructions []compiled, encoded []byte, countSize, limit int) (*Signable, error) {
	for i, c := range instructions {
		m.link(r, fmt.Sprint("instruction ", i+1), c)
	}
	if size := countSize + m.Signers*len(emptySlot) + len(encoded); size > limit {
		r.fail("size", "with its signatures it has %d bytes, and the limit is %d", size, limit)
	}
	if r.err != nil {
		return nil, r.err
	}
	return &Signable{Bytes: encoded, Signers: m.Accounts[:m.Signers], Signatures: make([][]byte, m.Signers), Transaction: m}, nil
}

func readHeader(r *reader) header {
	return header{r.byte("header"), r.byte("header"), r.byte("header")}
}

func (m *Message) readAccounts(r *reader, h header, count int) {
	if m.Signers = h.signers; h.readOnlySigners >= h.signers {
		r.fail("header", "no signer is writable, so none can pay the fee")
	}
	if h.signers+h.readOnlyOthers > count {
		r.fail("header", "%d signers and %d read-only accounts are more than its %d accounts", h.signers, h.readOnlyOthers, count)
	}
	for i := 0; i < count && r.err == nil; i++ {
		field := fmt.Sprint("account ", i+1)
		a := r.account(field)
		a.Writable = i < h.signers-h.readOnlySigners || i >= h.signers && i < count-h.readOnlyOthers
		m.add(r, field, a)
	}
}

// readLookups numbers the writable entries of all tables before any read-only one.
func (m *Message) readLookups(r *reader) {
	var writable, readOnly []Account
	for i, count := 1, r.length("lookup table count"); i <= count && r.err == nil; i++ {
		field := fmt.Sprint("lookup table ", i)
		table := base58.Encode(r.bytes(field+" address", AddressSize))
		entries := func(indexes []byte, writable bool) (accounts []Account) {
			for _, index := range indexes {
				accounts = append(accounts, Account{Name: fmt.Sprintf("lookup:%s:%d", table, index), Writable: writable})
			}
			return accounts
		}
		written, read := entries(r.vector(field+" writable indexes"), true), entries(r.vector(field+" read-only indexes"), false)
		if len(written)+len(read) == 0 {
			r.fail(field, "it loads no account")
		}
		m.Tables, writable, readOnly = append(m.Tables, table), append(writable, written...), append(readOnly, read...)
	}
	for _, a := range append(writable, readOnly...) {
		m.add(r, "lookup tables", a)
	}
}

// add refuses a repeat, as the network does, so that a name stands for one index.
func (m *Message) add(r *reader, field string, a Account) {
	switch {
	case len(m.Accounts) == maxAccounts:
		r.fail(field, "the message has more than %d accounts", maxAccounts)
	case slices.ContainsFunc(m.Accounts, func(other Account) bool { return other.Name == a.Name }):
		r.fail(field, "%s is listed twice", a.Name)
	default:
		m.Accounts = append(m.Accounts, a)
	}
}

func (m *Message) link(r *reader, field string, c compiled) {
	if c.program == FeePayer || c.program >= len(m.Accounts) || m.Accounts[c.program].Key == nil {
		r.fail(field+" program", "index %d is not that of a listed account after the fee payer", c.program)
		return
	}
	linked := Instruction{Program: m.Accounts[c.program].Name, Data: c.data}
	for _, index := range c.accounts {
		if int(index) >= len(m.Accounts) {
			r.fail(field+" accounts", "index %d is beyond the %d accounts", index, len(m.Accounts))
			return
		}
		linked.Accounts = append(linked.Accounts, m.Accounts[index])
	}
	m.Instructions = append(m.Instructions, linked)
}
