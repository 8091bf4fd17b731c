package relay_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tutti/tutti/relay"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "mailbox")
	defer func() { _ = os.RemoveAll(dir) }()

	mailbox, err := relay.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	topic := relay.Topic{1}
	if err := mailbox.Publish(ctx, topic, []byte("an envelope")); err != nil {
		log.Panic(err)
	}

	// A member who comes later still gets it.
	inbox, err := mailbox.Subscribe(ctx, topic)
	if err != nil {
		log.Panic(err)
	}
	_ = inbox.Drain(ctx, func(envelope []byte) { fmt.Printf("%s\n", envelope) })
	// Output: an envelope
}
