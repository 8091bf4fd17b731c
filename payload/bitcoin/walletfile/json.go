package walletfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// A document has the fields of all the known kinds of JSON.
type document struct {
	// Bitcoin Core's listdescriptors, bare or as its RPC answers.
	Descriptors []coreEntry
	Result      struct{ Descriptors []coreEntry }
	// Liana's backup.
	Accounts []struct{ Descriptor string }
	// Specter's export, and its own wallet file.
	Descriptor  string
	BlockHeight json.RawMessage
	Receiving   string `json:"recv_descriptor"`
	Change      string `json:"change_descriptor"`
	// BIP-388 names no fields. Other files have keys of other shapes.
	Template           string
	DescriptorTemplate string `json:"descriptor_template"`
	Keys               json.RawMessage
	KeysInfo           json.RawMessage `json:"keys_info"`
	// Electrum's wallet file.
	WalletType string `json:"wallet_type"`
}

type coreEntry struct {
	Desc     string
	Internal *bool
}

func readJSON(text string) (entries []entry, err error) {
	var doc document
	if text[0] == '[' { // the argument of importdescriptors
		err = json.Unmarshal([]byte(text), &doc.Descriptors)
	} else {
		err = json.Unmarshal([]byte(text), &doc)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the wallet file's JSON has a value of the wrong type before byte %d", mismatch.Offset)
	} else if err != nil {
		return nil, fmt.Errorf("the wallet file is damaged JSON: %w", err)
	}
	if template := cmp.Or(doc.DescriptorTemplate, doc.Template); template != "" {
		var keys []string
		if json.Unmarshal(slices.Concat(doc.KeysInfo, doc.Keys), &keys) != nil {
			return nil, errors.New("the wallet policy needs its keys as one list of strings, in keys_info or keys")
		}
		return readPolicy(template, keys)
	}
	if len(doc.Descriptors)+len(doc.Result.Descriptors)+len(doc.Accounts) > maxDescriptors {
		return nil, errTooMuch
	}
	switch entries = doc.entries(); {
	case len(entries) > 0:
		return entries, nil
	case doc.WalletType != "":
		return nil, errors.New("this is Electrum's own wallet file, which is not read; give the zpub or vpub that electrum getmpk prints")
	}
	return nil, errors.New("the wallet file is JSON without a descriptor in any known field; export the wallet's descriptor as text")
}

func (doc document) entries() (entries []entry) {
	for i, e := range append(doc.Descriptors, doc.Result.Descriptors...) {
		entries = append(entries, entry{e.Desc, fmt.Sprintf("entry %d", i+1), e.Internal})
	}
	for i, account := range doc.Accounts {
		entries = append(entries, entry{text: account.Descriptor, place: fmt.Sprintf("account %d", i+1)})
	}
	if doc.BlockHeight != nil {
		doc.Descriptor = withSpecterBranches(doc.Descriptor)
	}
	for _, e := range []entry{
		{doc.Descriptor, "the field descriptor", nil},
		{doc.Receiving, "the field recv_descriptor", new(false)},
		{doc.Change, "the field change_descriptor", new(true)},
	} {
		if e.text != "" {
			entries = append(entries, e)
		}
	}
	return entries
}

// withSpecterBranches restores what Specter's form leaves unsaid: it gives the keys with no path, or only the receiving one.
func withSpecterBranches(text string) string {
	if d, err := descriptor.Parse(text); err == nil {
		return replacePaths(d, "/**", "", "/0/*")
	}
	return text
}
