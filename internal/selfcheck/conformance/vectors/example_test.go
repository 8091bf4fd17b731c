package vectors_test

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

func ExampleManifest() {
	for _, file := range vectors.Manifest() {
		if strings.HasPrefix(file.Name, "schnorr-2018/") {
			fmt.Println(file.Name, "can be fetched:", !file.Extracted)
		}
	}
	// Output:
	// schnorr-2018/test-vectors.csv can be fetched: true
	// schnorr-2018/test-vectors.json can be fetched: true
	// schnorr-2018/aggregation.json can be fetched: false
}
