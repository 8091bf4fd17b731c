package ethereum

import (
	"math/big"
	"slices"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/contracts"
)

// typedData is an EIP-712 message whose every value has been checked against its type.
type typedData struct {
	schema                  schema
	primaryType             string
	message                 *node
	domainHash, messageHash [32]byte
	lines                   []payload.Line
	// hashBytes counts the bytes among the message's values that may be a hash, or a part of one.
	hashBytes int
	// Each is nil unless the domain has it.
	chainID  *big.Int
	contract *address
	// signed has the values that the signature covers.
	signed contracts.TypedData
}

func typedDataFromJSON(object *node) (t *typedData, err error) {
	if err := object.checkObject("types", "primaryType", "domain", "message", "from"); err != nil {
		return nil, err
	}
	t = &typedData{message: object.field("message")}
	if t.schema, err = schemaFromJSON(object.field("types")); err != nil {
		return nil, err
	}
	primary, domain := object.field("primaryType"), object.field("domain")
	if t.primaryType, err = primary.text(); err != nil {
		return nil, err
	}
	if _, declared := t.schema[t.primaryType]; !declared || t.primaryType == domainType {
		return nil, primary.errorf("%.64q must be among the types, and not the domain's", t.primaryType)
	}
	if _, declared := t.schema[domainType]; !declared {
		t.schema[domainType] = inferDomain(domain)
	}
	hasher := structHasher{schema: t.schema, typeHashes: map[string][32]byte{}}
	if t.domainHash, err = hasher.hashStruct(domainType, domain); err != nil {
		return nil, err
	}
	hasher.hashBytes = 0 // the domain's salt orders nothing
	if t.messageHash, err = hasher.hashStruct(t.primaryType, t.message); err != nil {
		return nil, err
	}
	t.lines, t.hashBytes = hasher.lines, hasher.hashBytes
	if domain.has("chainId") {
		if t.chainID, err = domain.field("chainId").unsigned(wordBits); err != nil {
			return nil, err
		}
	}
	if t.contract, err = domain.field("verifyingContract").optionalAddress(); err != nil {
		return nil, err
	}
	return t, t.readValues(domain)
}

// inferDomain is for the callers of ethers and viem, who leave the domain's type out.
func inferDomain(domain *node) []structMember {
	return slices.DeleteFunc(slices.Clone(standardDomain), func(m structMember) bool { return !domain.has(m.name) })
}

func (t *typedData) preimage() []byte {
	return slices.Concat([]byte{0x19, 0x01}, t.domainHash[:], t.messageHash[:])
}

func (*typedData) finish(signature payload.Signature) payload.Output { return bareSignature(signature) }
