package conformance_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tutti/tutti/internal/selfcheck/conformance"
)

// A real program passes os.DirFS of the folder that vectors.Locate returns.
func ExampleRun() {
	files := fstest.MapFS{"bip340/test-vectors.csv": {Data: []byte("index,secret key\n")}}
	suites, err := conformance.Run(files)
	if err != nil {
		log.Fatal(err)
	}
	for _, suite := range suites {
		fmt.Printf("%s: %d passed, %d failed\n", suite.Name, suite.Passed(), suite.Failed())
		for _, c := range suite.Cases {
			if !c.OK {
				fmt.Printf("%s: %s\n", c.File, c.Got)
			}
		}
	}
	// Output:
	// bip340: 0 passed, 1 failed
	// bip340/test-vectors.csv: the column "public key" is missing
}
