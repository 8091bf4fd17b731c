package apilist

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type spy struct {
	testing.TB
	failure string
}

func (s *spy) Errorf(format string, args ...any) { s.failure = fmt.Sprintf(format, args...) }

func TestEveryChangeFailsUntilItIsRecorded(t *testing.T) {
	t.Cleanup(func() { *record = false })
	file := filepath.Join(t.TempDir(), "list.txt")
	check := func(recording bool, offered ...string) string {
		s := &spy{TB: t}
		*record = recording
		Check(s, file, offered)
		return s.failure
	}
	if failure := check(true, "b", "a") + check(false, "a", "b"); failure != "" {
		t.Error(failure)
	}
	if failure := check(false, "a"); !strings.Contains(failure, "\n- b\n") {
		t.Errorf("a removal gives %q", failure)
	}
	if failure := check(false, "a", "b", "c"); !strings.Contains(failure, "\n+ c\n") {
		t.Errorf("an addition gives %q", failure)
	}
	check(true, "c", "a")
	if text, err := os.ReadFile(file); string(text) != "a\nc\n" {
		t.Errorf("recorded %q, %v", text, err)
	}
}
