package node

import (
	"os"
	"time"
)

// offsetVariable is empty, unless the linker has set it for the binary that tests run.
var offsetVariable string

// offset lets a test start a real process whose clock is wrong.
var offset, _ = time.ParseDuration(os.Getenv(offsetVariable))

func now() time.Time { return time.Now().Add(offset) }
