package foreign

// An Origin is what a key's form says of its use. Each field is empty where the form does not say.
type Origin struct {
	Form   Form
	Script Script
	// Testnet is set for a key of Bitcoin's test networks.
	Testnet bool
}

// A Form is a way to write keys that belongs to one kind of software.
type Form string

// The forms that say something of their key.
const (
	WIF           Form = "a Bitcoin key in WIF"
	Words         Form = "BIP-39 words"
	Keystore      Form = "an Ethereum keystore"
	SolanaKeypair Form = "a Solana key pair"
	// SEC1 may be inside PKCS #8. Other software makes ECDSA signatures with it.
	SEC1 Form = "an EC private key"
)

// A Script is the kind of Bitcoin addresses that a key has had.
type Script string

// The scripts that a WIF or an extended key can name.
const (
	P2WPKH       Script = "P2WPKH"
	P2WSH        Script = "P2WSH"
	NestedSegWit Script = "nested SegWit"
	NestedP2WSH  Script = "nested P2WSH"
	P2PKH        Script = "P2PKH"
	// Uncompressed keys have P2PKH addresses that the compressed key has not.
	Uncompressed Script = "uncompressed P2PKH"
)
