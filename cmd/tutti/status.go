package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/member"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "status",
		Short:             "Show what is pending, and the next command",
		Long:              "Show this home's keys, its unfinished tasks, its bans and locks, and the requests that wait for its approval.",
		Example:           "  tutti status\n  tutti status --via /media/usb --json",
		Args:              flagsOnly,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addViaFlag(cmd)
	cmd.RunE = a.memberAction(func(ctx context.Context, _ []string) error {
		m, keys, err := a.listKeys(ctx)
		if m == nil {
			return err
		}
		// One damaged file or unplugged folder must not hide the rest.
		tasks, tasksErr := m.Tasks()
		errs := []error{err, tasksErr}
		pending := len(tasks)
		for _, task := range tasks {
			a.out.result(a.taskEventOf(task))
		}
		participants, _ := m.Participants() // listKeys has met the same error
		a.warnOfParticipants(participants)
		for _, key := range keys {
			a.warnIfNotBackedUp(key)
			if key.PublicKey == nil || key.Left {
				continue
			}
			bans, bansErr := m.Bans(key.Name)
			for _, ban := range bans {
				a.out.result(a.banEventOf(key.Name, ban))
			}
			since, lockErr := m.LockedSince(key.Name)
			if lockErr == nil && !since.IsZero() {
				a.out.result(lockEvent{Key: key.Name, Since: since.UTC(), Next: a.command("unlock", key.Name)})
			}
			requests, err := m.Requests(ctx, key.Name, member.Options{Via: flags.via, Trace: member.Trace{PassedOver: a.showPassedOver}})
			errs = append(errs, bansErr, lockErr, err)
			for _, request := range requests {
				e := requestEventOf(request)
				e.Next = a.command(withVia(flags, "approve", request.Key, "--request", request.ID)...)
				a.out.result(e)
				pending++
			}
		}
		if err = a.worstOf(errs); err == nil && pending == 0 {
			a.out.progress("Nothing is pending.")
		}
		return err
	})
	return cmd
}

func withVia(flags *groupFlags, args ...string) []string {
	if flags.via == "" {
		return args
	}
	return append(args, "--via", flags.via)
}

type requestEvent struct {
	ID      string    `json:"id"`
	Key     string    `json:"key"`
	From    string    `json:"from"`
	Kind    string    `json:"kind"`
	Size    int       `json:"size"`
	SHA256  hexBytes  `json:"sha256"`
	Digest  hexBytes  `json:"digest,omitempty"`
	Expires time.Time `json:"expires"`
	Title   string    `json:"title,omitempty"`
	Next    string    `json:"next,omitempty"`
}

func requestEventOf(r member.Request) requestEvent {
	sum := sha256.Sum256(r.Payload.Data)
	kind := string(r.Payload.Kind)
	if r.Proposal != nil {
		kind = string(r.Proposal.Origin)
	}
	e := requestEvent{Kind: kind, ID: r.ID, Key: r.Key, From: r.From, Size: len(r.Payload.Data), SHA256: sum[:], Expires: r.Expires.UTC()}
	if r.Summary != nil {
		e.Title = r.Summary.Title
	}
	if r.Payload.Prehashed {
		e.Digest = r.Payload.Data
	}
	return e
}

func (requestEvent) kind() string { return "request" }

func (e requestEvent) human() string {
	wish := e.Kind
	switch {
	case e.Title != "":
		wish = "sign " + text.Escape(e.Title) + " with"
	case e.Digest != nil:
		wish = "sign a raw digest with"
	case e.Kind == string(member.PurposeMessage):
		wish = fmt.Sprintf("sign %d bytes with", e.Size)
	}
	return fmt.Sprintf("%s asks to %s %s, until %s\n  next: %s", text.Escape(e.From), wish, e.Key, localTime(e.Expires), text.Escape(e.Next))
}

type taskEvent struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Key     string    `json:"key"`
	State   string    `json:"state"`
	Expires time.Time `json:"expires,omitzero"`
	Next    string    `json:"next,omitempty"`
}

func (a *app) taskEventOf(t member.Task) taskEvent {
	e := taskEvent{ID: t.ID, Command: string(t.Kind), Key: t.Key, State: string(t.State), Expires: t.Expires.UTC()}
	switch t.State {
	case member.Running:
	case member.Interrupted:
		e.Next = a.command("cancel", t.ID)
	default:
		e.Next = a.command("resume", t.ID)
	}
	return e
}

func (taskEvent) kind() string { return "task" }

func (e taskEvent) human() string {
	line := e.Command
	if e.Key != "" {
		line += " " + e.Key
	}
	line += ": " + e.State
	if e.State == string(member.Saved) && !e.Expires.IsZero() {
		line += ", until " + localTime(e.Expires)
	}
	if e.Next != "" {
		line += "\n  next: " + text.Escape(e.Next)
	}
	return line
}
