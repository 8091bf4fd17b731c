package roster

import (
	"encoding/hex"
	"strings"

	"github.com/tutti/tutti/internal/base/fault"
)

// A TaskID names one command's work with the group, such as asking for a seat or for a signature.
type TaskID [16]byte

func (id TaskID) String() string { return hex.EncodeToString(id[:]) }

// ParseTaskID takes an id as people paste it.
func ParseTaskID(text string) (id TaskID, err error) {
	text = strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
	data, err := hex.DecodeString(text)
	if err != nil || len(data) != len(id) {
		return id, fault.BadInput.Errorf("an id has %d hex digits, unlike %.80q", 2*len(id), text)
	}
	return TaskID(data), nil
}
