package drive

import "cmp"

// A Greeter is a [ceremony.Greeter]. Its engine must have the two further methods.
type Greeter struct{ Driver }

type greeting interface {
	Greeting() ([]byte, error)
	Meet(self int, greetings [][]byte) (round int, err error)
}

func (g Greeter) beforeMeeting(do func(greeting) error) error {
	engine, running := g.engine.(greeting)
	err := cmp.Or(g.plan.Err, ErrOutOfOrder)
	if running && g.done < 0 {
		err = do(engine)
	}
	if err != nil {
		g.Discard()
	}
	return err
}

// Greeting implements [ceremony.Greeter].
func (g Greeter) Greeting() (own []byte, err error) {
	err = g.beforeMeeting(func(engine greeting) (err error) {
		own, err = engine.Greeting()
		return err
	})
	return own, err
}

// Meet implements [ceremony.Greeter].
func (g Greeter) Meet(self int, greetings [][]byte) (first int, err error) {
	err = g.beforeMeeting(func(engine greeting) (err error) {
		first, err = engine.Meet(self, greetings)
		g.done = first - 1
		return err
	})
	return first, err
}
