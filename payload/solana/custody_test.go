package solana

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var shortSeed = append(u64(1), 's')

func create(payer, account byte, lamports uint64, program int) []byte {
	return call(system, []byte{payer, account}, u32(0), u64(lamports), u64(200), addressOf(program))
}

func openStake(account byte, staker, withdrawer int, epoch uint64, custodian int) []byte {
	return call(stake, []byte{account}, u32(0), addressOf(staker), addressOf(withdrawer), u64(0), u64(epoch), addressOf(custodian))
}

func openToken(account byte, owner int) []byte {
	return call(token, []byte{account, mint}, []byte{18}, addressOf(owner))
}

func openAssociated(wallet byte) []byte {
	return call(associated, []byte{own, alpha, wallet, mint, system, token}, []byte{1})
}

func closeTo(to, authority byte) []byte { return call(token, []byte{alpha, to, authority}, []byte{9}) }

type custodyCase struct {
	steps          [][]byte
	effects, words string
}

func custodyCases() map[string]custodyCase {
	steps := func(all ...[]byte) [][]byte { return all }
	fund, keep := create(own, alpha, 5, stake), openStake(alpha, own, own, 0, beta)
	split := call(stake, []byte{beta, alpha, own}, u32(3), u64(7))
	derive := call(system, []byte{alpha, own}, u32(9), addressOf(own), shortSeed, u64(200), addressOf(stake))
	openNonce := call(system, []byte{alpha}, u32(6), addressOf(own))
	derivedNonce := call(system, []byte{own, alpha}, u32(3), addressOf(own), shortSeed, u64(5), u64(80), addressOf(system))
	return map[string]custodyCase{
		"a nonce with a key pair": {steps(create(own, alpha, 5, system), openNonce, send(own, alpha, 9)), "transfer alpha 5; transfer alpha 9", "can spend its SOL on fees"},
		"a nonce in two steps":    {steps(call(system, []byte{other}, u32(8), u64(80)), call(system, []byte{other}, u32(6), addressOf(own)), send(own, other, 9)), "transfer other 9", "on fees"},
		"a derived nonce":         {steps(derivedNonce, openNonce, send(own, alpha, 9)), "transfer alpha 5 kept; transfer alpha 9 kept", ""},
		"merged":                  {steps(call(stake, []byte{alpha, beta, own}, u32(7))), "stake alpha", "may DELEGATE what beta holds"},
		"staking":                 {steps(fund, keep, call(stake, []byte{alpha, beta, own}, u32(2))), "transfer alpha 5 kept; stake beta", "stays with this key"},
		"checked":                 {steps(fund, call(stake, []byte{alpha, own, own}, u32(9))), "transfer alpha 5 kept", "whose withdrawer is own"},
		"another withdrawer":      {steps(fund, openStake(alpha, own, beta, 0, own)), "transfer alpha 5; handover beta", "HANDS OVER the rights of the withdrawer of alpha to beta"},
		"another staker":          {steps(fund, openStake(alpha, beta, own, 0, own)), "transfer alpha 5; handover beta", "the staker of alpha"},
		"a custodian":             {steps(fund, openStake(alpha, own, own, 9, beta)), "transfer alpha 5; handover beta", "LOCKED until"},
		"its own lockup":          {steps(fund, openStake(alpha, own, own, 9, own)), "transfer alpha 5 kept", "epoch 9"},
		"never initialised":       {steps(fund), "transfer alpha 5; handover", "ANYONE may then claim it"},
		"another initialised":     {steps(fund, openStake(beta, own, own, 0, own)), "transfer alpha 5; handover", "ANYONE"},
		"emptied in between":      {steps(fund, call(stake, []byte{alpha, beta, other}, u32(4), u64(5)), keep), "transfer alpha 5; handover", "ANYONE"},
		"the wrong program":       {steps(create(own, alpha, 5, beta), keep), "transfer alpha 5; call beta", "alone decides"},
		"paid before a proof":     {steps(send(own, alpha, 9), create(other, alpha, 5, stake), keep), "transfer alpha 9", ""},
		"sponsored":               {steps(create(other, alpha, 5, stake), openStake(alpha, other, other, 0, other)), "", "not by this key"},
		"set up earlier":          {steps(call(system, []byte{other}, u32(1), addressOf(token)), openToken(other, own), send(own, other, 9)), "transfer other 9", ""},
		"the key's account":       {steps(create(other, own, 5, stake), openStake(own, own, own, 0, own)), "handover stake", "this key's own account"},
		"room in it":              {steps(call(system, []byte{own}, u32(8), u64(1))), "handover system", "this key's own account"},
		"prefunded":               {steps(call(system, []byte{own}, u32(13), u64(0), u64(0), addressOf(beta))), "transfer own 0 kept; handover beta", ""},
		"a derived account":       {steps(call(system, []byte{alpha, own}, u32(10), addressOf(own), shortSeed, addressOf(beta))), "handover beta", "the account alpha"},
		"derived and kept":        {steps(derive, keep), "", ""},
		"split":                   {steps(create(own, alpha, 2_282_880, stake), split), "transfer alpha 2282880; stake", "the same authorities"},
		"split onto a fortune":    {steps(create(own, alpha, 2_282_881, stake), split), "transfer alpha 2282881; stake; handover", "before the split"},
		"split onto a balance":    {steps(derive, split), "stake; handover", "before the split"},
		"withdrawn":               {steps(call(stake, []byte{alpha, own, own}, u32(4), u64(5))), "stake", "from the stake account alpha to own"},
		"withdrawn elsewhere":     {steps(call(stake, []byte{alpha, beta, own}, u32(4), u64(5))), "stake; transfer beta 5", ""},
		"authorised":              {steps(call(stake, []byte{alpha, own}, u32(1), addressOf(beta), u32(1))), "handover beta", "make beta the withdrawer of alpha"},
		"taken over":              {steps(call(stake, []byte{alpha, other, own}, u32(10), u32(1))), "stake", "make own the withdrawer"},
		"behind a table":          {steps(call(stake, []byte{alpha, loaded + 2, own, other}, u32(10), u32(1))), "handover other", ""},
		"a lockup":                {steps(call(stake, []byte{alpha, own}, u32(6), []byte{1}, u64(1<<31), []byte{0, 0})), "handover", "until 2038-01-19"},
		"wrapping":                {steps(openAssociated(own), send(own, alpha, 9), call(token, []byte{alpha}, []byte{17}), closeTo(own, own)), "transfer alpha 2039280 kept; transfer alpha 9 kept", "wrap the SOL"},
		"wrapping for another":    {steps(openAssociated(beta), send(own, alpha, 9)), "transfer alpha 2039280; transfer alpha 9", ""},
		"paid after closing":      {steps(create(own, alpha, 5, token), openToken(alpha, own), closeTo(own, own), send(own, alpha, 9)), "transfer alpha 5 kept; transfer alpha 9", ""},
		"another's token":         {steps(create(own, alpha, 5, token), openToken(alpha, beta)), "transfer alpha 5; handover beta", "the owner of alpha"},
		"closed to a stranger":    {steps(closeTo(beta, own)), "handover beta", "all its wrapped SOL to beta"},
		"closed by a stranger":    {steps(closeTo(beta, other)), "", "not by this key"},
		"a new owner":             {steps(call(token, []byte{alpha, own}, []byte{6, 2, 1}, addressOf(beta))), "handover beta", "make beta the owner of alpha"},
		"no mint authority":       {steps(call(token, []byte{mint, own}, []byte{6, 0, 0}, make([]byte, 32))), "handover", "GIVES UP"},
		"a nonce's authority":     {steps(call(system, []byte{alpha, own}, u32(7), addressOf(beta))), "handover beta", "nonce authority"},
	}
}

// everyForm is a seed for fuzzing, short enough for a packet.
func everyForm() [][]byte {
	cases := custodyCases()
	return slices.Concat(cases["staking"].steps, cases["wrapping"].steps, cases["authorised"].steps, cases["a lockup"].steps, cases["split onto a balance"].steps, cases["a new owner"].steps)
}

func TestWhoEndsUpWithAnAccount(t *testing.T) {
	t.Parallel()
	for name, c := range custodyCases() {
		s := mustDecode(t, withTables(c.steps...), ownKey).Describe()
		if words := short.Replace(fmt.Sprint(s.Lines, s.Warnings)); effectsOf(s) != c.effects || !strings.Contains(words, c.words) {
			t.Errorf("%s: %q, in the words %s", name, effectsOf(s), words)
		}
	}
}

func TestWithoutAKeyNothingOfSeveralSignersIsKept(t *testing.T) {
	t.Parallel()
	for name, c := range custodyCases() {
		if effects := effectsOf(mustDecode(t, withTables(c.steps...), nil).Describe()); strings.Contains(effects, "kept") {
			t.Errorf("%s: %s", name, effects)
		}
	}
}

func TestASponsoredSplitIsStillOfTheKeysStake(t *testing.T) {
	t.Parallel()
	split := call(stake, []byte{beta, alpha, own}, u32(3), u64(7))
	s := mustDecode(t, draft(create(other, alpha, 2_282_881, stake), split), ownKey).Describe()
	if words := fmt.Sprint(s.Lines); effectsOf(s) != "stake" || strings.Contains(words, "not paid by this key") {
		t.Errorf("%q, in the words %s", effectsOf(s), short.Replace(words))
	}
}
