package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

// messageFlags are the three ways to give a message.
type messageFlags struct {
	limit int
	given []messageFlag
}

type messageFlag struct{ name, value string }

// addMessageFlags gives cmd the flags for a message of at most limit bytes.
func addMessageFlags(cmd *cobra.Command, limit int) *messageFlags {
	m := &messageFlags{limit: limit}
	add := func(name, usage string) {
		cmd.Flags().Func(name, usage, func(value string) error {
			// Repeating a flag with the same value is not a second message.
			if flag := (messageFlag{"--" + name, value}); !slices.Contains(m.given, flag) {
				m.given = append(m.given, flag)
			}
			return nil
		})
	}
	add("message", "the message is this `TEXT`")
	add("message-hex", "the message is these bytes, in `HEX`")
	add("file", fmt.Sprintf("the message is this `FILE`, byte for byte (- for standard input; up to %s)", byteSize(limit)))
	completeFlag(cmd, "message")
	completeFlag(cmd, "message-hex")
	return m
}

// isGiven reports whether any of the flags was used, even with an empty value.
func (m *messageFlags) isGiven() bool { return len(m.given) > 0 }

// readMessage returns the message, which is never nil.
func (a *app) readMessage(ctx context.Context, m *messageFlags) (message []byte, err error) {
	const hint = `give exactly one of --message TEXT, --message-hex HEX and --file FILE; the empty message is --message ""`
	if !m.isGiven() {
		return nil, fail(classUsage, "no message was given").withHint(hint)
	}
	if len(m.given) > 1 {
		return nil, fail(classUsage, "%s and %s each give a message", m.given[0].name, m.given[1].name).withHint(hint)
	}
	switch flag := m.given[0]; flag.name {
	case "--file":
		return a.readBytes(ctx, flag.name, flag.value, m.limit)
	case "--message-hex":
		message, err = parseHex(flag.name, flag.value)
	default:
		message = []byte(flag.value)
	}
	if len(message) > m.limit {
		return nil, fail(classUsage, "the message has %d bytes; the limit is %s", len(message), byteSize(m.limit)).withHint("use its hash as the message")
	}
	return message, err
}

func byteSize(n int) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprint(n>>20, " MiB")
	case n%(1<<10) == 0:
		return fmt.Sprint(n>>10, " KiB")
	}
	return fmt.Sprint(n, " bytes")
}
