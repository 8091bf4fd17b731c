package trial

import (
	"flag"
	"os"
	"testing"
)

var (
	requests = flag.Int("requests", 0, "the size of the fault run; it runs also outside CI if this is set")
	seed     = flag.Uint64("seed", 1, "chooses the faults")
)

func TestMain(m *testing.M) {
	// The cases mostly wait, so more can run at once than there are processors. The command line outranks this.
	_ = flag.Set("test.parallel", "24")
	os.Exit(m.Run())
}
