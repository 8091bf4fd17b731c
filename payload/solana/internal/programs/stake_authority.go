package programs

import (
	"fmt"
	"strings"
	"time"
)

// The stake program takes its accounts with or without these among them.
const (
	clockSysvar = "SysvarC1ock11111111111111111111111111111111"
	rentSysvar  = "SysvarRent111111111111111111111111111111111"
)

func (r reading) initializeStake(c *call, isChecked bool) Step {
	const kind, what = "initialize-stake", "a stake account"
	if isChecked {
		at := 1
		if c.require(!c.isLoaded(at)); c.account(at) == rentSysvar { // a table's entry could be the sysvar or the staker
			at++
		}
		return r.initialize(kind, what, c.account(0), role{"staker", c.account(at)}, role{"withdrawer", c.account(at + 1)})
	}
	roles := []role{{"staker", c.address()}, {"withdrawer", c.address()}}
	until, epoch, custodian := c.uint64(), c.uint64(), c.address()
	if until == 0 && epoch == 0 { // a custodian has a say only while a lockup is in force
		return r.initialize(kind, what, c.account(0), roles...)
	}
	locked := fmt.Sprintf("%s that is LOCKED until %s and epoch %d", what, date(until), epoch)
	return r.initialize(kind, locked, c.account(0), append(roles, role{"custodian", custodian})...)
}

func (r reading) authorizeStake(c *call, tag uint32) Step {
	var to string
	switch tag {
	case authorizeChecked:
		to = c.account(afterClock(c, 1) + 1)
	case authorizeCheckedWithSeed:
		to = c.account(afterClock(c, 2))
	default:
		to = c.address()
	}
	role, isKnown := map[uint32]string{0: "staker", 1: "withdrawer"}[c.uint32()]
	if c.require(isKnown); tag == authorizeWithSeed || tag == authorizeCheckedWithSeed {
		c.skipSeed()
		c.address()
	}
	return r.changeAuthority("authorize-stake", c.accountsFrom(0), role, c.account(0), to)
}

// afterClock is for a place that holds the clock or else a signer, which no table can load.
func afterClock(c *call, at int) int {
	if c.account(at) == clockSysvar || c.isLoaded(at) {
		return at + 1
	}
	return at
}

// setLockup always hands over: a later end gives the stake to its custodian, and an earlier one to its withdrawer.
func (r reading) setLockup(c *call, isChecked bool) Step {
	var changes []string
	if c.has() {
		changes = append(changes, "lock it until "+date(c.uint64()))
	}
	if c.has() {
		changes = append(changes, fmt.Sprint("lock it until epoch ", c.uint64()))
	}
	custodian := ""
	if isChecked && len(c.Accounts) > 2 {
		custodian = c.account(2)
	} else if !isChecked && c.has() {
		custodian = c.address()
	}
	if custodian != "" {
		changes = append(changes, "make "+r.Who(custodian)+" its custodian")
	}
	s := Step{Kind: "set-lockup", Words: strings.Join(append([]string{"change the LOCKUP of the stake account " + c.account(0)}, changes...), "; ")}
	if r.isKey(custodian) {
		custodian = ""
	}
	r.handOver(&s, c.accountsFrom(0), "the say over withdrawals from "+c.account(0), custodian)
	return s
}

func date(seconds uint64) string {
	const year10000 = 253_402_300_800
	if seconds >= year10000 {
		return fmt.Sprint("the Unix time ", int64(seconds))
	}
	return time.Unix(int64(seconds), 0).UTC().Format("2006-01-02 15:04:05 UTC")
}
