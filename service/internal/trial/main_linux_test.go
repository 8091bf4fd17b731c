package trial

import (
	"flag"
)

var (
	requests = flag.Int("requests", 0, "the size of the fault run; it runs also outside CI if this is set")
	seed     = flag.Uint64("seed", 1, "chooses the faults")
)
