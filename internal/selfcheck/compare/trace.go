package compare

import (
	"slices"
	"time"
)

// Everyone is the recipient of a broadcast.
const Everyone = -1

// A Message is what a protocol sent, without its envelope.
type Message struct {
	From  int `json:"from"`
	To    int `json:"to"`
	Bytes int `json:"bytes"`
}

// A Round is one exchange, in which every party computes and then sends an envelope.
type Round struct {
	// Compute is each party's time, that for envelopes included.
	Compute []time.Duration `json:"compute"`
	// Messages is empty in a round that only compares what the last one brought.
	Messages []Message `json:"messages"`
	// Envelopes is the size of each party's signed and encrypted letter.
	Envelopes []int `json:"envelopes"`
}

// A Trace is a run from the moment that its session is agreed. Agreeing takes
// one more exchange in every scheme, whose computing counts toward the first round.
type Trace struct {
	Rounds []Round `json:"rounds"`
	// Finish is each party's time after the last round.
	Finish []time.Duration `json:"finish"`
}

// Bytes counts a broadcast once, and no envelope.
func (t Trace) Bytes() (total int) {
	for _, round := range t.Rounds {
		for _, message := range round.Messages {
			total += message.Bytes
		}
	}
	return total
}

// WireBytes counts each envelope once.
func (t Trace) WireBytes() (total int) {
	for _, round := range t.Rounds {
		total += sum(round.Envelopes)
	}
	return total
}

// Work is all parties' computing, summed.
func (t Trace) Work() time.Duration {
	total := sum(t.Finish)
	for _, round := range t.Rounds {
		total += sum(round.Compute)
	}
	return total
}

// A Network is the link that each party has.
type Network struct {
	// Latency is one way, from party to party.
	Latency       time.Duration
	BitsPerSecond float64
}

// Elapsed estimates the wait with each party on a core of its own. A round takes
// its slowest party's time, the latency, and the longest download: a relay
// delivers every envelope to everyone but its sender.
func (t Trace) Elapsed(network Network) time.Duration {
	if len(t.Rounds) == 0 {
		return 0
	}
	total := slices.Max(t.Finish)
	for _, round := range t.Rounds {
		bits := 8 * float64(sum(round.Envelopes)-slices.Min(round.Envelopes))
		total += slices.Max(round.Compute) + network.Latency + time.Duration(bits*float64(time.Second)/network.BitsPerSecond)
	}
	return total
}

// then joins a later run of the same parties to t.
func (t Trace) then(next Trace) Trace {
	next.delay(t.Finish)
	return Trace{slices.Concat(t.Rounds, next.Rounds), next.Finish}
}

// delay adds each party's earlier work to the first round.
func (t Trace) delay(earlier []time.Duration) {
	for party, spent := range earlier {
		t.Rounds[0].Compute[party] += spent
	}
}

func sum[T int | time.Duration](values []T) (total T) {
	for _, value := range values {
		total += value
	}
	return total
}
