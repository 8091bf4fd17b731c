package policy

import (
	"math/big"
	"os"
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana"
)

func savedSolana(file string) Facts {
	return factsOf(solana.Decode, string(sure(os.ReadFile("../../../payload/solana/testdata/"+file))), nil)
}

func TestStakingToOneself(t *testing.T) {
	t.Parallel()
	const coin = `chains = ["solana"]; max_fee = 10_000; asset = [{ name = "coin", max = 5_000_000_000, limits = LIMIT }]; `
	f := savedSolana("sol-stake-a.txt")
	to := `to = ["self", "` + f.Effects[1].To + `"]; `
	wantDenial(t, checked(t, coin+to+`allow = ["stake"]`), f, "")
	wantDenial(t, checked(t, coin+to), f, `does not allow "stake"`)
	wantDenial(t, checked(t, coin+`to = ["self"]; allow = ["stake"]`), f, f.Effects[1].To+`" is not among`)
	wantDenial(t, checked(t, coin+`to = ["`+f.Effects[1].To+`"]; allow = ["stake"]`), f, f.Effects[0].To+`" is not among`)

	p := checked(t, coin+to+`allow = ["stake"]`)
	f.Effects[0].Amount = big.NewInt(5_000_000_001)
	wantDenial(t, p, f, "above its max")
	f.Effects[0].Own = false
	wantDenial(t, p, f, "is not among")
}

func TestAHandoverWaitsForAPerson(t *testing.T) {
	t.Parallel()
	const rule = `chains = ["solana"]; to = ["heir", "self"]; ` + limitedCoin
	handover := func(to string) Facts {
		return Facts{Caller: "backend", Key: "hot", Chain: "solana", Effects: []payload.Effect{{Action: payload.Handover, To: to}}}
	}
	wantDenial(t, checked(t, `allow = ["call", "stake"]; uncounted = ["call", "any-asset"]; `+rule), handover("heir"), `does not allow "handover"`)
	for setting, waits := range map[string]bool{``: true, `uncounted = ["any-asset"]; `: true, `uncounted = ["handover"]; `: false} {
		p := checked(t, `allow = ["handover"]; `+setting+rule)
		if match, denial := p.Judge(handover("heir")); denial != nil || match.NeedsApproval != waits {
			t.Errorf("with %q: %+v, %+v", setting, match, denial)
		}
		wantDenial(t, p, handover("stranger"), "is not among")
		wantDenial(t, p, handover(""), "is not among")
	}
}

func TestARuleForMemosSignsNoOffChainMessage(t *testing.T) {
	t.Parallel()
	const rule = `chains = ["solana"]; allow = ["message"]; max_fee = 5000; asset = [{ name = "coin", max = 10_000_000 }]`
	wantDenial(t, checked(t, rule), savedSolana("solana-memo-default.b64"), "")
	wantDenial(t, checked(t, rule), savedSolana("sol-offchain-a.txt"), "off-chain message")
	wantDenial(t, checked(t, `uncounted = ["message"]; `+rule), savedSolana("sol-offchain-a.txt"), "")
}

func TestARuleForCallsManagesStakeOnlyIfItListsTheProgram(t *testing.T) {
	t.Parallel()
	deactivation := Facts{Caller: "backend", Key: "hot", Chain: "solana", Effects: []payload.Effect{{Action: payload.Stake}}}
	for to, denial := range map[string]string{
		"TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA": `does not allow "stake"`, "Stake11111111111111111111111111111111111111": "", "*": "",
	} {
		wantDenial(t, checked(t, `chains = ["solana"]; allow = ["call"]; to = ["`+to+`"]`), deactivation, denial)
	}
}
