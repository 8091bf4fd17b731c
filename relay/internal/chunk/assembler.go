package chunk

import "github.com/hashicorp/golang-lru/v2/simplelru"

const (
	// budget bounds the memory of an assembler's unfinished messages.
	budget = 3 * MaxMessageSize
	// bookkeeping is charged for each of them, so that tiny ones count too.
	bookkeeping = 512
)

// An Assembler joins chunks that arrive in order, among any others. When its
// budget is spent it forgets the message that has waited longest for a chunk.
// The zero value is ready.
type Assembler struct {
	waiting *simplelru.LRU[Link, []byte]
	size    int
}

// Add takes any frame, and returns the message that it completes.
func (a *Assembler) Add(frame []byte) (message []byte, complete bool) {
	if len(frame) > 0 && frame[0] == Whole {
		return frame[1:], len(frame)-1 <= MaxMessageSize
	}
	c, ok := Parse(frame)
	if !ok {
		return nil, false
	}
	if a.waiting == nil {
		// The budget is spent before this many wait.
		a.waiting, _ = simplelru.NewLRU(budget/bookkeeping+1, func(_ Link, gone []byte) { a.size -= cap(gone) + bookkeeping })
	}
	if !c.First() {
		link := c.Answers()
		if message, ok = a.waiting.Peek(link); !ok {
			return nil, false
		}
		a.waiting.Remove(link)
	}
	if message, ok = c.AppendTo(message); !ok || c.Last() {
		return message, ok
	}
	if link := c.Link(); !a.waiting.Contains(link) { // or it is a repeat
		a.waiting.Add(link, message)
		for a.size += cap(message) + bookkeeping; a.size > budget; {
			a.waiting.RemoveOldest()
		}
	}
	return nil, false
}
