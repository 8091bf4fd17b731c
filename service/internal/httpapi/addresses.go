package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
	"github.com/tutti/tutti/payload/ssh"
	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/node"
	"github.com/tutti/tutti/service/internal/refusal"
	"github.com/tutti/tutti/share/derive"
)

// readQuery refuses what it would otherwise ignore, since that would give other addresses.
func readQuery(r *http.Request, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	for name, values := range query {
		if len(values) > 1 || !slices.Contains(known, name) {
			err = fmt.Errorf("it takes each of %s at most once, and nothing else", strings.Join(known, ", "))
		}
	}
	if err != nil {
		return nil, refusal.New(api.CodeBadRequest, "the query: %v", err)
	}
	return query, nil
}

func (h *Handler) addresses(caller string, r *http.Request) (any, error) {
	query, err := readQuery(r, "prefix", "first", "count", "network")
	if err != nil {
		return nil, err
	}
	key, err := h.coveredKey(caller, r.PathValue("key"))
	if err != nil {
		return nil, err
	}
	list, err := deriveAddresses(key, query)
	if err != nil {
		return nil, refusal.New(api.CodeBadRequest, "%.300s", err.Error())
	}
	return list, nil
}

func deriveAddresses(key *node.Key, query url.Values) (list api.AddressList, err error) {
	first, firstErr := strconv.ParseUint(cmp.Or(query.Get("first"), "0"), 10, 31)
	count, countErr := strconv.ParseUint(cmp.Or(query.Get("count"), "1"), 10, 31)
	if firstErr != nil || countErr != nil || count == 0 || count > api.MaxAddresses || first+count > 1<<31 {
		return list, fmt.Errorf("count must be from 1 to %d, and every index from 0 to 2147483647", api.MaxAddresses)
	}
	var prefix derive.Path
	if text := query.Get("prefix"); text != "" {
		if prefix, err = derive.ParsePath(text); err != nil {
			return list, fmt.Errorf("prefix: %w", err)
		}
	}
	addressAt, err := addresser(key.Group.Purpose, key.PayloadKey(), prefix, query.Get("network"))
	for index := first; err == nil && index < first+count; index++ {
		path := append(slices.Clip(prefix), uint32(index))
		one := api.Address{Path: strings.TrimPrefix(path.String(), "m/")}
		one.Address, err = addressAt(path)
		list.Addresses = append(list.Addresses, one)
	}
	return list, err
}

func addresser(purpose member.Purpose, key *payload.Key, prefix derive.Path, network string) (func(derive.Path) (string, error), error) {
	format := map[member.Purpose]func([]byte) (string, error){
		member.PurposeEthereum: ethereum.Address, member.PurposeSolana: solana.Address, member.PurposeSSH: ssh.PublicKey,
	}[purpose]
	switch {
	case purpose == member.PurposeBitcoin:
		return bitcoinAddresser(key, prefix, network)
	case format == nil:
		return nil, errors.New("a key for messages has no addresses")
	case network != "":
		return nil, errors.New("network is for Bitcoin keys")
	}
	return func(path derive.Path) (string, error) {
		child, err := key.Child(path)
		if err != nil {
			return "", err
		}
		return format(child)
	}, nil
}

func bitcoinAddresser(key *payload.Key, prefix derive.Path, name string) (func(derive.Path) (string, error), error) {
	if len(prefix) != 1 || prefix[0] > 1 || name == "" {
		return nil, errors.New("a Bitcoin key needs a network, and the prefix 0 to receive or 1 for change")
	}
	network, err := descriptor.ParseNetwork(name)
	if err != nil {
		return nil, err
	}
	wallet, err := descriptor.Default(key, network)
	return func(path derive.Path) (string, error) {
		output, err := wallet.Derive(int(path[0]), path[1])
		if err != nil {
			return "", err
		}
		return output.Address(network)
	}, err
}
