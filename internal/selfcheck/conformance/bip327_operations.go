package conformance

import (
	"bytes"
	"errors"
	"io"

	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

func aggregateKeys(c *musigCase) (hexList, error) {
	key, err := c.key()
	x := key.XOnly()
	return hexList{x[:]}, err
}

func generateNonce(c *musigCase) (hexList, error) {
	inputs := musig2.NonceInputs{Message: c.Message, Extra: c.Extra}
	if c.SecretKey != nil {
		inputs.SecretKey = c.secretKey(c.SecretKey)
	}
	if c.AggregateKey != nil {
		inputs.AggregateKey = [32]byte(c.sized("aggpk", c.AggregateKey, 32))
	}
	random, signer := c.sized("rand_", c.Random, 32), musig2.PublicKey(c.sized("pk", c.PublicKey, 33))
	nonce, public, err := musig2.GenerateNonce(bytes.NewReader(random), signer, inputs)
	secret, _ := secnonce.Export((*secnonce.Handle)(nonce))
	return hexList{secret[:], public[:]}, err
}

func aggregateNonces(c *musigCase) (hexList, error) {
	sum, err := musig2.AggregateNonces(c.nonces(c.SummandIndices))
	return hexList{sum[:]}, err
}

func signPartial(c *musigCase) (hexList, error) {
	nonce, secret := c.secretNonce(), c.secretKey(c.file.SecretKey)
	session, err := c.sessionFromAggregate()
	if err != nil {
		return nil, err
	}
	partial, err := session.Sign(nonce, secret)
	return hexList{partial[:]}, err
}

// signAndVerify signs from the aggregate nonce, then verifies and signs again
// in a session that knows every nonce.
func signAndVerify(c *musigCase) (hexList, error) {
	got, err := signPartial(c)
	if err != nil {
		return nil, err
	}
	session, err := c.sessionFromNonces()
	if err != nil {
		return nil, err
	}
	if session.AggregateNonce() != c.aggregateNonce() {
		return nil, errors.New("the nonces do not add up to aggnonce")
	}
	if err := session.VerifyPartial(c.signer(), musig2.Partial(got[0])); err != nil {
		return nil, err
	}
	again, err := session.Sign(c.secretNonce(), c.secretKey(c.file.SecretKey))
	return agree(got, again[:], err)
}

func verifyPartial(c *musigCase) (hexList, error) {
	signer, partial := c.signer(), musig2.Partial(c.sized("sig", c.Partial, 32))
	session, err := c.sessionFromNonces()
	if err != nil {
		return nil, err
	}
	return nil, session.VerifyPartial(signer, partial)
}

func signDeterministically(c *musigCase) (hexList, error) {
	var aux io.Reader
	if c.Aux != nil {
		aux = bytes.NewReader(c.sized("rand", c.Aux, 32))
	}
	others := musig2.AggregateNonce(c.sized("aggothernonce", c.OtherNonces, 66))
	secret, message := c.secretKey(c.file.SecretKey), c.message()
	key, err := c.key()
	if err != nil {
		return nil, err
	}
	nonce, partial, err := musig2.SignDeterministic(aux, secret, key, others, message)
	return hexList{nonce[:], partial[:]}, err
}

func aggregatePartials(c *musigCase) (hexList, error) {
	return aggregateIn(c.sessionFromAggregate, c.partials())
}

func aggregateIn(newSession func() (*musig2.Session, error), partials []musig2.Partial) (hexList, error) {
	session, err := newSession()
	if err != nil {
		return nil, err
	}
	signature, err := session.Aggregate(partials)
	return hexList{signature[:]}, err
}

// aggregateAndVerify aggregates in both kinds of session, and verifies the
// signature singly and in a batch.
func aggregateAndVerify(c *musigCase) (hexList, error) {
	got, err := aggregatePartials(c)
	if err != nil {
		return nil, err
	}
	again, err := aggregateIn(c.sessionFromNonces, c.partials())
	if err != nil {
		return nil, err
	}
	key, err := aggregateKeys(c)
	if err != nil {
		return nil, err
	}
	entry := bip340.Entry{PublicKey: key[0], Message: c.message(), Signature: got[0]}
	if len(bip340.VerifyBatch([]bip340.Entry{entry, entry}, 1)) != 0 {
		return nil, errors.New("batch verification fails")
	}
	return agree(got, again[0], bip340.Verify(entry.PublicKey, entry.Message, entry.Signature))
}

// agree passes on the value from one kind of session if the other gave it too.
func agree(got hexList, again []byte, err error) (hexList, error) {
	if err == nil && !bytes.Equal(got[0], again) {
		err = errors.New("a session that knows every nonce gives another result")
	}
	return got, err
}
