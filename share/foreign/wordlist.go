package foreign

import (
	"bytes"
	"crypto/subtle"
	"errors"
	"regexp"
	"strconv"

	"github.com/cosmos/go-bip39"
	"golang.org/x/text/unicode/norm"
)

const fewestWords, mostWords = 12, 24

var (
	// A comment, or a label such as "Recovery phrase:".
	notWords = regexp.MustCompile(`(?m)^\s*(#([^\d\n].*)?$|\pL[^:=\n]*[:=])`)
	// A number that no word follows may be a passphrase.
	lastNumber = regexp.MustCompile(`\d\PL*$`)
	// A word, and the number before it.
	numberedWord = regexp.MustCompile(`(?:(\d+)[^\pL\d]*)?(\pL[\pL\pM]*)`)
	// Hex and Base58 have these, and a list of words has not.
	digitAfterLetter = regexp.MustCompile(`\pL\d`)
	notHexLetter     = regexp.MustCompile(`[^\PLa-fx]`)
)

// A wordList is the words of a file, in lower case and in the file's order.
type wordList struct {
	text           []byte // what the others point into
	words, numbers [][]byte
}

func splitWords(text []byte) wordList {
	// Package norm may return its input, which is not ours to erase.
	normal := norm.NFKD.Append(nil, text...)
	lower := bytes.ToLower(normal)
	defer clear(normal)
	defer clear(lower)
	list := wordList{text: notWords.ReplaceAll(lower, nil)}
	for _, match := range numberedWord.FindAllSubmatch(list.text, -1) {
		list.words = append(list.words, match[2])
		if match[1] != nil {
			list.numbers = append(list.numbers, match[1])
		}
	}
	return list
}

// looksLikeWords also holds for too few words, and for those of another list.
func looksLikeWords(text []byte) bool {
	list := splitWords(text)
	defer clear(list.text)
	known := 0
	for _, word := range list.words[:min(len(list.words), mostWords)] {
		if _, found := findWord(word); found {
			known++
		}
	}
	return notHexLetter.Match(list.text) &&
		(known >= fewestWords/2 || len(list.words) >= fewestWords && !digitAfterLetter.Match(list.text))
}

// inOrder follows the numbers, since wallets show their words in columns.
func (l wordList) inOrder() ([][]byte, error) {
	if lastNumber.Match(l.text) {
		return nil, errors.New("there is a number after the last word: remove it; a passphrase goes in a file of its own")
	}
	if len(l.numbers) == 0 {
		return l.words, nil
	}
	ordered := make([][]byte, len(l.words))
	for i, number := range l.numbers {
		place, err := strconv.Atoi(string(number))
		if err != nil || len(l.numbers) != len(l.words) || place < 1 || place > len(ordered) || ordered[place-1] != nil {
			return nil, errors.New("the words' numbers do not count from 1 to the last word: number every word once, or none, and remove any other text")
		}
		ordered[place-1] = l.words[i]
	}
	return ordered, nil
}

// findWord reads the whole English list, wherever the word is. It also takes the
// first four letters, which BIP-39 makes unique and which metal backups keep.
// Only the list is go-bip39's, because its functions compute with math/big.
func findWord(word []byte) (index int, found bool) {
	var padded, listed [8]byte
	defer clear(padded[:])
	if copy(padded[:], word) < len(word) {
		return 0, false
	}
	compared, matches := len(padded), 0
	if len(word) == 4 {
		compared = 4
	}
	for i, candidate := range bip39.EnglishWordList {
		clear(listed[copy(listed[:], candidate):])
		match := subtle.ConstantTimeCompare(padded[:compared], listed[:compared])
		index, matches = index|i*match, matches|match
	}
	return index, matches == 1
}
