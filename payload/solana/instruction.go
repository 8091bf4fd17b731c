package solana

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tutti/tutti/payload"
)

const (
	systemProgram     = "11111111111111111111111111111111"
	budgetProgram     = "ComputeBudget111111111111111111111111111111"
	tokenProgram      = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
	token2022Program  = "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"
	associatedProgram = "ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL"
	memoProgram       = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"
	oldMemoProgram    = "Memo1UhkJRfHyvLMcVucJwxXeuD728EqVDDwQDxFMNo"
)

// assetPrograms keep the assets, or in the last case move them, on the key's signature alone.
var assetPrograms = []string{systemProgram, tokenProgram, token2022Program, associatedProgram}

// A step is what one instruction does.
type step struct {
	kind, words string
	effect      *payload.Effect
	// authorities are those whose signatures allow the effect. With none, it counts for every signer.
	authorities []account
	// opaque says that it does more than its effect, or that code which is not understood may run.
	opaque bool
	// anyAsset says that this may move assets, of which the effect tells nothing.
	anyAsset bool
	// assigned is an account that is handed to a program.
	assigned *account
	warning  string
}

// interpret knows an instruction only in its exact form. A program may well
// accept more, which is then unknown.
func (w wording) interpret(in instruction) (s step) {
	switch in.program {
	case systemProgram:
		s = w.systemStep(in)
	case tokenProgram, token2022Program:
		s = w.tokenStep(in)
	case associatedProgram:
		s = w.createTokenAccount(in)
	case memoProgram, oldMemoProgram:
		if utf8.Valid(in.data) {
			s = step{kind: "memo", words: fmt.Sprintf("publish the memo %q", in.data), effect: &payload.Effect{Action: payload.Message, To: in.program}}
		}
	}
	if s.kind == "" {
		return unknownStep(in)
	}
	return s
}

// unknownStep assumes the worst of an asset program, so that an instruction which it gains later passes no limit.
func unknownStep(in instruction) step {
	s := step{kind: "unknown", opaque: true, words: fmt.Sprintf("UNKNOWN instruction for the program %s, with the accounts [%s] and the data [%x]",
		in.program, strings.Join(names(in.accounts), " "), in.data)}
	if s.anyAsset = slices.Contains(assetPrograms, in.program) && !movesNothing(in); s.anyAsset {
		s.warning = "is for a program that keeps the assets: it may move, burn or hand over any amount of them"
	}
	return s
}

func movesNothing(in instruction) bool {
	switch in.program {
	case systemProgram:
		return bytes.HasPrefix(in.data, advanceNonceTag) || bytes.HasPrefix(in.data, initializeNonceTag)
	case tokenProgram, token2022Program:
		return len(in.data) > 0 && slices.Contains(idleTokenTags, in.data[0])
	}
	return false
}

func amountOf(data []byte) *big.Int { return new(big.Int).SetUint64(binary.LittleEndian.Uint64(data)) }

func sol(lamports *big.Int) string { return payload.Decimal(lamports, 9) + " SOL" }
