package batchfile

import (
	"regexp"
	"strings"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

var (
	remarkStart  = regexp.MustCompile("^(```|//|#( |$))")
	signatureHex = regexp.MustCompile(`[[:xdigit:]]{128}`)
	hexSpacing   = strings.NewReplacer(" ", "", "\u00a0", "")
)

// holdsSignature reports whether skipping line could leave a row unverified.
func holdsSignature(line string) bool {
	return signatureHex.MatchString(hexSpacing.Replace(line))
}

// isRemark recognises an empty line, a comment, or the fence around text that
// was copied from Markdown.
func isRemark(line string) bool {
	line = text.Trim(line)
	return line == "" || (remarkStart.MatchString(line) && !holdsSignature(line))
}

func skipRemarks(head string) string {
	for line := range strings.Lines(head) {
		if !isRemark(line) {
			break
		}
		head = head[len(line):]
	}
	return text.Trim(head)
}
