//go:build !wasm

package conformance

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/scheme/frost/bip445"
)

// A draftKey holds the values that the cases for one key pick from.
type draftKey struct {
	Name         string     `json:"tg_id"`
	Threshold    int        `json:"t"`
	Holders      int        `json:"n"`
	Key          hexBytes   `json:"thresh_pk"`
	PublicShares []hexBytes `json:"pubshares"`
	Secrets      []hexBytes `json:"secshares"`
	Commitments  []hexBytes `json:"pubnonces"`
	Nonces       []hexBytes `json:"secnonces"`
	Tweaks       []hexBytes `json:"tweaks"`
}

type draftCase struct {
	fields
	key *draftKey

	Comment           string     `json:"comment"`
	ID                *int       `json:"my_id"`
	Place             *int       `json:"signer_index"`
	IDs               []int      `json:"ids"`
	ShareIndices      []int      `json:"pubshare_indices"`
	CommitmentIndices []int      `json:"pubnonce_indices"`
	TweakIndices      []int      `json:"tweak_indices"`
	SecretIndex       *int       `json:"secshare_index"`
	NonceIndex        *int       `json:"secnonce_index"`
	Tweaks            []hexBytes `json:"tweaks"`
	XOnly             []bool     `json:"is_xonly"`
	Aggregate         hexBytes   `json:"aggnonce"`
	Others            hexBytes   `json:"aggothernonce"`
	Message           hexBytes   `json:"msg"`
	Share             hexBytes   `json:"psig"`
	Shares            []hexBytes `json:"psigs"`
	Aux               hexBytes   `json:"aux_rand"`
	Random            hexBytes   `json:"rand"`
	Secret            hexBytes   `json:"secshare"`
	PublicShare       hexBytes   `json:"pubshare"`
	PublicKey         hexBytes   `json:"thresh_pk_xonly"`
	Extra             hexBytes   `json:"extra_in"`
	Expected          hexList    `json:"expected"`
	Error             struct {
		Type         string `json:"type"`
		Message      string `json:"message"`
		Signer       *int   `json:"signer_index"`
		Contribution string `json:"contrib"`
	} `json:"error"`
}

func (c *draftCase) picked(name string, list []hexBytes, indices []int) (values [][]byte) {
	for _, index := range indices {
		values = append(values, c.pick(name, list, index))
	}
	return values
}

func plain(list []hexBytes) (values [][]byte) {
	for _, value := range list {
		values = append(values, value)
	}
	return values
}

func (c *draftCase) commitments() [][]byte {
	return c.picked("pubnonces", c.key.Commitments, c.CommitmentIndices)
}

func (c *draftCase) quorum() (*bip445.Quorum, error) {
	k := c.key
	quorum, err := bip445.ParseQuorum(k.Key, k.Holders, k.Threshold, c.IDs, c.picked("pubshares", k.PublicShares, c.ShareIndices))
	if err != nil {
		return nil, err
	}
	return quorum.Tweak(append(plain(c.Tweaks), c.picked("tweaks", k.Tweaks, c.TweakIndices)...), c.XOnly)
}

func (c *draftCase) session() (*bip445.Session, error) {
	quorum, err := c.quorum()
	if err != nil {
		return nil, err
	}
	return quorum.NewSessionFromAggregate(c.required("aggnonce", c.Aggregate), c.required("msg", c.Message))
}

func (c *draftCase) signer() (*bip445.Signer, error) {
	return bip445.ParseSigner(c.index("my_id", c.ID), c.pick("secshares", c.key.Secrets, c.index("secshare_index", c.SecretIndex)))
}

func (c *draftCase) commit() (_ hexList, err error) {
	inputs := bip445.NonceInputs{PublicShare: c.PublicShare, PublicKey: c.PublicKey, Message: c.Message, Extra: c.Extra}
	if c.Secret != nil {
		if inputs.Signer, err = bip445.ParseSigner(0, c.Secret); err != nil {
			return nil, err
		}
	}
	nonce, commitment, err := bip445.Commit(bytes.NewReader(c.sized("rand", c.Random, 32)), inputs)
	if err != nil {
		return nil, err
	}
	scalars, err := nonce.Export(custody.Grant())
	return hexList{scalars, commitment}, err
}

func (c *draftCase) aggregateCommitments() (hexList, error) {
	aggregate, err := bip445.AggregateCommitments(c.commitments())
	return hexList{aggregate}, err
}

func (c *draftCase) sign() (hexList, error) {
	session, err := c.session()
	if err != nil {
		return nil, err
	}
	nonce, err := bip445.ImportNonce(custody.Grant(), c.pick("secnonces", c.key.Nonces, c.index("secnonce_index", c.NonceIndex)))
	if err != nil {
		return nil, err
	}
	signer, err := c.signer()
	if err != nil {
		return nil, err
	}
	signed, err := session.Sign(nonce, signer)
	return hexList{signed}, err
}

func (c *draftCase) signAndVerify() (hexList, error) {
	got, err := c.sign()
	if err != nil {
		return nil, err
	}
	c.Share, c.Place = got[0], new(slices.Index(c.IDs, c.index("my_id", c.ID)))
	_, err = c.verify()
	return got, err
}

func (c *draftCase) verify() (hexList, error) {
	quorum, err := c.quorum()
	if err != nil {
		return nil, err
	}
	session, err := quorum.NewSession(c.commitments(), c.required("msg", c.Message))
	if err != nil {
		return nil, err
	}
	return nil, session.VerifyShare(c.index("signer_index", c.Place), c.required("psig", c.Share))
}

func (c *draftCase) signDeterministically() (hexList, error) {
	quorum, err := c.quorum()
	if err != nil {
		return nil, err
	}
	signer, err := c.signer()
	if err != nil {
		return nil, err
	}
	var aux *[32]byte
	if c.Aux != nil {
		aux = (*[32]byte)(c.sized("aux_rand", c.Aux, 32))
	}
	commitment, signed, err := quorum.SignDeterministic(signer.WithGroupKey(c.key.Key), c.Others, c.required("msg", c.Message), aux)
	return hexList{commitment, signed}, err
}

func (c *draftCase) aggregate() (hexList, error) {
	session, err := c.session()
	if err != nil {
		return nil, err
	}
	signature, err := session.Aggregate(plain(c.Shares))
	return hexList{signature}, err
}
