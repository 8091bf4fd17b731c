package compare

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/dkls"
	frost "github.com/tutti/tutti/scheme/frost/rounds"
	"github.com/tutti/tutti/scheme/lindell"
	musig2 "github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/signature/ecdsa"
)

func (g group) musig2() ([]Result, error) {
	keygens, setup, err := median(g, "key generation", g.Members, func(int) *musig2.Keygen { return musig2.NewKeygen(g.Members) })
	if err != nil {
		return nil, err
	}
	message := random()
	_, sign, err := median(g, "signing", g.Members, func(self int) *musig2.Signing {
		return musig2.NewSigning(keygens[self].Share(), nil, message[:])
	})
	return []Result{{Scheme: MuSig2, Setup: setup, Sign: sign}}, err
}

func (g group) keygen(on curve.Name) (shares []*share.Share, _ Trace, _ error) {
	keygens, trace, err := median(g, "key generation", g.Members, func(int) *share.Keygen {
		return share.NewKeygen(on, g.Members, g.Threshold)
	})
	for _, keygen := range keygens {
		shares = append(shares, keygen.Share())
	}
	return shares, trace, err
}

func (g group) frost(suite frost.Suite) ([]Result, error) {
	shares, setup, err := g.keygen(suite.Curve())
	if err != nil {
		return nil, err
	}
	message := random()
	_, sign, err := median(g, "signing", g.Threshold, func(self int) *frost.Signing {
		return frost.NewSigning(suite, shares[self], g.quorum(), nil, message[:])
	})
	return []Result{{Scheme: string(suite), Setup: setup, Sign: sign}}, err
}

func (g group) dkls() ([]Result, error) {
	shares, setup, err := g.keygen(curve.Secp256k1)
	if err != nil {
		return nil, err
	}
	signers := make([]*dkls.Signer, g.Threshold)
	for self := range signers {
		if signers[self], err = dkls.NewSigner(shares[self]); err != nil {
			return nil, err
		}
	}
	digest := random()
	signing := func(self int) *dkls.Signing { return signers[self].NewSigning(g.quorum(), nil, digest) }
	_, cold, err := median(g, "signing with new links", g.Threshold, func(self int) *dkls.Signing {
		signers[self].DropLinks()
		return signing(self)
	})
	if err != nil {
		return nil, err
	}
	_, warm, err := median(g, "signing", g.Threshold, signing)
	return []Result{
		{Scheme: DKLs, Variant: "cold", Setup: setup, Sign: cold},
		{Scheme: DKLs, Variant: "warm", Setup: setup, Sign: warm},
	}, err
}

func (g group) lindell() ([]Result, error) {
	signers, result, err := paillierSigners(g, Lindell, func(own *share.Share, data []byte) (*lindell.Signer, error) {
		return lindell.ParseSigner(own, data, nil)
	})
	if err != nil {
		return nil, err
	}
	digest := random()
	_, result.Sign, err = record(g, "signing", g.Threshold, func(self int) *lindell.Signing { return signers[self].NewSigning(nil, digest) })
	return []Result{result}, err
}

func (g group) cggmp() ([]Result, error) {
	signers, whole, err := paillierSigners(g, CGGMP, cggmp.ParseSigner)
	if err != nil {
		return nil, err
	}
	presigned, message := whole, random()
	presigned.Variant = "presigned"
	_, whole.Sign, err = record(g, "signing", g.Threshold, func(self int) *cggmp.Signing {
		return signers[self].NewSigning(g.quorum(), nil, message)
	})
	if err != nil {
		return nil, err
	}
	var made []*cggmp.Presigning
	made, presigned.Presign, err = record(g, "presigning", g.Threshold, func(self int) *cggmp.Presigning {
		return signers[self].NewPresigning(g.quorum(), nil)
	})
	if err != nil {
		return nil, err
	}
	_, presigned.Sign, err = record(g, "signing from the presignature", g.Threshold, func(self int) *cggmp.Completion {
		return signers[self].NewCompletion(made[self].Presignature(), g.quorum(), nil, ecdsa.SHA256, message[:])
	})
	return []Result{whole, presigned}, err
}
