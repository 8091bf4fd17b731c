package contracts

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/eth"
)

func (u *use) name(a eth.Address) string { return u.report.Name(a) }

func (u *use) senderName() string {
	if u.sender == nil || u.report.IsSigner(*u.sender) {
		return "the account"
	}
	return u.name(*u.sender)
}

// label numbers the inner calls from 1.
func (u *use) label() string { return fmt.Sprint("call ", u.number-1) }

func (u *use) indent() string { return strings.Repeat(" ", u.depth) }

// heading is the first line of a call.
func (u *use) heading(format string, args ...any) {
	if u.depth == 0 {
		u.report.Line("calls", format, args...)
		return
	}
	u.report.Line(u.indent()[1:]+u.label(), "by %s: %s", u.senderName(), fmt.Sprintf(format, args...))
}

func (u *use) line(label, format string, args ...any) {
	u.report.Line(u.indent()+label, format, args...)
}

func (u *use) note(text string) { u.report.Line("note", "%s", text) }

func (u *use) warn(format string, args ...any) { u.require("", format, args...) }

func (u *use) require(override, format string, args ...any) {
	if u.depth > 0 {
		format = u.label() + ": " + format
	}
	u.report.Require(override, format, args...)
}

// from names an owner who is not the sender.
func (u *use) from(owner *eth.Address) string {
	if owner == nil || u.sender != nil && *owner == *u.sender {
		return ""
	}
	return ", from " + u.name(*owner)
}
