package freeze

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The files in a slot, beside its notes.
const (
	lockFile   = "lock"   // held while a signer runs
	stateFile  = "state"  // the path of the last signer's state folder
	configFile = "config" // and of its configuration
)

// homeFile, among a state folder's markers, holds the path of the home.
const homeFile = "home"

// A slot is the folder of one of a home's signers. Each takes the first that is free.
type slot string

func slotOf(home string, number int) slot {
	return slot(markersIn(home).path(filepath.Join("signers", strconv.Itoa(number))))
}

func slotsOf(home string) (slots []slot, err error) {
	dir := filepath.Dir(string(slotOf(home, 0)))
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if file.IsDir() {
			slots = append(slots, slot(filepath.Join(dir, file.Name())))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return slots, err
}

func (s slot) path(name string) string { return filepath.Join(string(s), name) }

func (s slot) make() error {
	signers := filepath.Dir(string(s))
	for _, dir := range []string{filepath.Dir(signers), signers, string(s)} {
		if err := mkdir(dir); err != nil {
			return err
		}
	}
	return nil
}

// What a note says. A signer answers a freeze by renaming it, which needs no room on the disk.
const (
	saysFreeze    = "freeze"
	saysUnfreeze  = "unfreeze"
	saysConfirmed = "confirmed"
	saysNoKey     = "no-key"

	// A question is answered by a note that holds the report, or renamed if that cannot be written.
	saysQuestion  = "question"
	saysReport    = "report"
	saysUnwritten = "unwritten"
)

// A note is a file that is named for all it has to say. Like a marker, it holds the key's name if it can.
type note struct {
	at                 time.Time
	id, marker, saying string
}

func newNote(saying, key string) note {
	return note{time.Now(), rand.Text(), markerOf(key), saying}
}

func (n note) name() string {
	return fmt.Sprintf("%020d.%s.%s.%s", n.at.UnixNano(), n.id, n.marker, n.saying)
}

func (n note) answered(saying string) note {
	n.saying = saying
	return n
}

func parseNote(name string) (n note, ok bool) {
	parts := strings.Split(name, ".")
	nanoseconds, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) != 4 {
		return n, false
	}
	n = note{time.Unix(0, nanoseconds), parts[1], parts[2], parts[3]}
	return n, n.name() == name
}

// notes returns the oldest first.
func (s slot) notes() (notes []note) {
	files, _ := os.ReadDir(string(s)) // a note that is not read is not confirmed
	for _, file := range files {
		if n, ok := parseNote(file.Name()); ok {
			notes = append(notes, n)
		}
	}
	return notes
}
