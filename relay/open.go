package relay

import "time"

// openPatience is short because Open has no context. On a slow network the
// first use, which has one, waits for the connection and reports its failure.
const openPatience = 500 * time.Millisecond

// Open returns the relay at an address. That is either NATS, as for [OpenNATS]
// with [NATSOptionsFromEnv], or the path of a folder that all members can reach:
// shared, synced, or carried by hand. The folder must exist.
//
// Envelopes of over 4 KiB from NATS are kept for a week in the user's cache
// folder, so that the next process does not fetch them again.
func Open(address string) (Relay, error) { return open(address, false) }

// Create is like [Open], but makes a folder if it is missing.
func Create(address string) (Relay, error) { return open(address, true) }

func open(address string, create bool) (Relay, error) {
	if !IsNATS(address) {
		return openFolder(address, create)
	}
	options, err := NATSOptionsFromEnv()
	if err != nil {
		return nil, err
	}
	options.partDir = userPartDir()
	options.partDir.prune()
	return openNATS(address, options, time.After(openPatience))
}
