package member

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/base/lockfile"
	"github.com/tutti/tutti/member/internal/vault"
)

// A TaskKind names the call that began a task.
type TaskKind string

// The kinds of task.
const (
	Creating   TaskKind = "create"
	Joining    TaskKind = "join"
	Signing    TaskKind = "sign"
	Approving  TaskKind = "approve"
	Refreshing TaskKind = "refresh"
	Resharing  TaskKind = "reshare"
)

// A TaskState says what can be done with a task.
type TaskState string

// The states of a task.
const (
	// Running tasks belong to a call that is still at work.
	Running TaskState = "running"
	// Saved tasks wait for [Member.Resume].
	Saved TaskState = "saved"
	// Expired tasks send nothing new, but Resume still collects a finished result.
	Expired TaskState = "expired"
	// Interrupted tasks lost their process and its secrets. The next call that
	// uses a relay tells the other members, and removes them.
	Interrupted TaskState = "interrupted"
	// Shelved tasks hold a share of a key that the group seems to have given up.
	// They are kept, and can be resumed, in case the others finished after all.
	Shelved TaskState = "shelved"
)

// A Task is unfinished work in this home.
type Task struct {
	// ID is the request's id, for a task that signs.
	ID    string
	Kind  TaskKind
	State TaskState
	// Key is empty for a newcomer who has not read the group's offer yet.
	Key string
	// Expires is zero for a task that does not expire.
	Expires time.Time
	// MayBeSigned means that the others can finish without this member, so cancelling takes nothing back.
	MayBeSigned bool

	makesShares bool
}

// A Result is the outcome of a task: one of its fields is set.
type Result struct {
	Key       *Key
	Signature *Signature
	// Released is a request that a service held for approval, and may now sign.
	Released *Request
}

// Tasks lists this home's unfinished work. If some of it is damaged, it returns
// the rest with the error.
func (m *Member) Tasks() ([]Task, error) {
	records, failure := vault.All[taskRecord](m.vault, vault.Tasks)
	var tasks []Task
	for _, record := range records {
		if task, err := m.describeTask(record); err == nil {
			tasks = append(tasks, task)
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	slices.SortFunc(tasks, func(a, b Task) int { return cmp.Or(strings.Compare(a.Key, b.Key), a.Expires.Compare(b.Expires)) })
	if failure != nil {
		return tasks, classify(failure)
	}
	return tasks, nil
}

func (m *Member) describeTask(record *taskRecord) (Task, error) {
	task := Task{ID: record.ID.String(), Kind: record.Kind, Key: record.Key, State: Saved, MayBeSigned: record.MayBeSigned, makesShares: record.Invite != nil}
	held, err := m.heldKey(record)
	if err != nil {
		return task, err
	}
	if held == nil && record.Expires != never {
		task.Expires = record.Expires.time()
	}
	release, err := m.vault.Claim(vault.Tasks, task.ID)
	if errors.Is(err, lockfile.ErrHeld) {
		task.State = Running
		return task, nil
	}
	if err != nil {
		return task, err
	}
	release()
	switch {
	case record.Shelved:
		task.State = Shelved
	case held != nil:
	case record.Saved == nil:
		// A record from the first release does not say how far its task had got.
		task.State, task.MayBeSigned = Interrupted, !task.makesShares
	case record.Expires.passed():
		task.State = Expired
	}
	return task, nil
}

// heldKey returns the epoch that a founding task has stored, if it has.
func (m *Member) heldKey(record *taskRecord) (*keyRecord, error) {
	if record.Invite == nil || record.Key == "" {
		return nil, nil
	}
	k, err := m.loadKey(record.Key)
	if errors.Is(err, ErrNoKey) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, held := range k.all() {
		if held.own(m.Identity()).Ticket == record.ID {
			return held, nil
		}
	}
	return nil, nil
}
