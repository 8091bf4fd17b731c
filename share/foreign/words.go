package foreign

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/cosmos/go-bip39"
	"golang.org/x/crypto/pbkdf2"
	"golang.org/x/text/unicode/norm"

	"github.com/tutti/tutti/curve"
)

const bitsPerWord = 11

func parseWords(c curve.Name, text []byte, passphrase func() ([]byte, error)) (parsedKey, error) {
	if c != "" && c != curve.Secp256k1 && c != curve.Ed25519 {
		return parsedKey{}, fmt.Errorf("%w: words give keys on secp256k1 and ed25519, not on %s", ErrWrongCurve, c)
	}
	list := splitWords(text)
	defer clear(list.text)
	words, err := list.inOrder()
	if err != nil {
		return parsedKey{}, err
	}
	sentence, err := checkedSentence(words)
	if err != nil {
		typed := bytes.Join(words, []byte(" "))
		defer clear(typed)
		if advice := electrumAdvice(typed); advice != "" {
			err = fmt.Errorf("this looks like an Electrum seed: %s; if it is not one, %w", advice, err)
		}
		return parsedKey{}, err
	}
	defer clear(sentence)
	return withPassphrase(passphrase, func(phrase []byte) (parsedKey, error) {
		// Every passphrase gives a wallet, so one in another encoding would give another.
		if !utf8.Valid(phrase) || bytes.IndexByte(phrase, 0) >= 0 {
			return parsedKey{}, errors.New("the passphrase is not text in UTF-8")
		}
		salt := norm.NFKD.Append([]byte("mnemonic"), phrase...)
		seed := pbkdf2.Key(sentence, salt, 2048, sha512.Size, sha512.New)
		defer clear(salt)
		defer clear(seed)
		key := masterKey(c, seed)
		key.alsoElectrum = electrumAdvice(sentence) != ""
		return key, nil
	})
}

// checkedSentence returns the words in full, with one space between them.
func checkedSentence(words [][]byte) ([]byte, error) {
	if len(words) == 20 || len(words) == 33 {
		return nil, fmt.Errorf("BIP-39 never has %d words; a SLIP-39 share has, which Tutti does not read: recover its wallet, and send the coins to a new key", len(words))
	}
	if len(words) < fewestWords || len(words) > mostWords || len(words)%3 != 0 {
		return nil, fmt.Errorf("there are %d words, and BIP-39 has 12, 15, 18, 21 or 24; a passphrase goes in a file of its own", len(words))
	}
	var bits [mostWords * bitsPerWord / 8]byte
	defer clear(bits[:])
	sentence := make([]byte, 0, 9*mostWords)
	defer clear(sentence[:cap(sentence)])
	var unknown []int
	for i, word := range words {
		index, found := findWord(word)
		if !found {
			unknown = append(unknown, i+1)
		}
		for bit := range bitsPerWord {
			at := i*bitsPerWord + bit
			bits[at/8] |= byte(index>>(bitsPerWord-1-bit)&1) << (7 - at%8)
		}
		sentence = append(append(sentence, ' '), bip39.EnglishWordList[index]...)
	}
	checkBits := len(words) / 3
	entropy := bits[:4*checkBits]
	switch sum := sha256.Sum256(entropy); {
	case len(unknown) > len(words)/3:
		return nil, errors.New("these words are in another language or from another list than BIP-39's English one, the only one that Tutti reads: export the wallet's xprv or private key")
	case unknown != nil:
		return nil, fmt.Errorf("word %d is not in BIP-39's English list", unknown[0])
	case (sum[0]^bits[len(entropy)])>>(8-checkBits) != 0:
		return nil, errors.New("the words' checksum does not match, so a word is wrong or out of place")
	}
	return bytes.Clone(sentence[1:]), nil
}

// electrumAdvice is empty unless the words are of Electrum's version 01, 100, 101 or 102. Its seeds use BIP-39's list.
func electrumAdvice(sentence []byte) string {
	switch sum := hmacSHA512([]byte("Seed version"), sentence); {
	case sum[0] == 0x10 && sum[1]>>4 == 0:
		return "import its wallet's master private key, a zprv, instead"
	case sum[0] == 0x01 || sum[0] == 0x10 && sum[1]>>4 <= 2:
		return "its wallet has addresses that begin with 1, or has two factors, so send its coins to a new key"
	}
	return ""
}
