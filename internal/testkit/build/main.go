// Command build prints the path of the tests' tutti binary, for suites that are not written in Go.
package main

import (
	"fmt"
	"log"

	"github.com/tutti/tutti/internal/testkit/clitest/program"
)

func main() {
	path, err := program.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
