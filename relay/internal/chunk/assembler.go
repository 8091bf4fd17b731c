package chunk

import "container/list"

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
	waiting map[Link]*list.Element
	byAge   list.List
	size    int
}

type unfinished struct {
	link    Link
	message []byte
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
	if !c.First() {
		element := a.waiting[c.Answers()]
		if element == nil {
			return nil, false
		}
		message = a.remove(element)
	}
	if message, ok = c.AppendTo(message); !ok || c.Last() {
		return message, ok
	}
	a.keep(unfinished{c.Link(), message})
	return nil, false
}

func (a *Assembler) keep(u unfinished) {
	if a.waiting == nil {
		a.waiting = map[Link]*list.Element{}
	}
	if a.waiting[u.link] != nil {
		return // a repeat
	}
	a.waiting[u.link] = a.byAge.PushBack(u)
	for a.size += cap(u.message) + bookkeeping; a.size > budget; {
		a.remove(a.byAge.Front())
	}
}

func (a *Assembler) remove(element *list.Element) []byte {
	u := a.byAge.Remove(element).(unfinished)
	delete(a.waiting, u.link)
	a.size -= cap(u.message) + bookkeeping
	return u.message
}
