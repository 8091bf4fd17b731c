package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"testing"

	"github.com/tutti/tutti/cmd/tutti/internal/batchfile"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/testkit/clitest/program"
	"github.com/tutti/tutti/signature/bip340"
)

const (
	csvRow  = "%x,%x,%x\n"
	jsonRow = `{"public_key":"%x","message":"%x","signature":"%x"}` + "\n"
)

type largeBatch struct {
	name, format      string
	rows, messageSize int
	invalid           bool
}

func TestBatchMemoryIsBounded(t *testing.T) {
	sweep.Slow(t)
	// Measure the real program, not a test binary that may carry the race detector.
	tutti := program.Path(t)
	for _, batch := range []largeBatch{
		{"valid", csvRow, sweep.Size(20_000, 1_000_000), 32, false},
		{"invalid", jsonRow, sweep.Size(10_000, 1_000_000), 32, true},
		// Even the samples of these two are larger than the bound.
		{"long", csvRow, sweep.Size(100_000, 1_000_000), 1 << 10, false},
		{"longest", csvRow, sweep.Size(250, 500), batchfile.MaxRowBytes/2 - 100, false},
	} {
		t.Run(batch.name, func(t *testing.T) { batch.check(t, tutti) })
	}
}

func (b largeBatch) check(t *testing.T, tutti string) {
	r, w := io.Pipe()
	defer func() { _ = r.Close() }()
	go func() { w.CloseWithError(b.write(w)) }()
	cmd := exec.CommandContext(t.Context(), tutti, "verify", "--scheme", "bip340", "--batch", "-", "--json")
	cmd.Stdin = r
	output, runErr := cmd.Output()
	var verdict struct {
		Valid   bool
		Rows    int
		Invalid []int
	}
	if err := json.Unmarshal(output, &verdict); err != nil {
		t.Fatalf("%v, %v", runErr, err)
	}
	invalid := 0
	if b.invalid {
		invalid = b.rows
	}
	if verdict.Rows != b.rows || len(verdict.Invalid) != invalid || verdict.Valid == b.invalid {
		t.Errorf("want %d rows, %d invalid; got %.200s", b.rows, invalid, output)
	}
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some systems
	t.Logf("peak %d MB, processor time %v", peak/1e6, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	if peak >= 200e6 {
		t.Error("the peak must be under 200 MB")
	}
}

// write repeats a block of distinct signatures, since signing every row would
// take longer than the test.
func (b largeBatch) write(w io.Writer) error {
	block := make([][]byte, max(1, min(2000, 4<<20/b.messageSize)))
	for i := range block {
		key, err := bip340.GenerateKey(rand.Reader)
		if err != nil {
			return err
		}
		message := bytes.Repeat([]byte{byte(i)}, b.messageSize)
		signature, err := key.Sign(rand.Reader, message)
		if err != nil {
			return err
		}
		if b.invalid {
			message[0]++
		}
		block[i] = fmt.Appendf(nil, b.format, key.Public().Bytes(), message, signature)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if b.format == csvRow {
		fmt.Fprintln(out, "public_key,message,signature")
	}
	for i := range b.rows {
		if _, err := out.Write(block[i%len(block)]); err != nil {
			return err
		}
	}
	return out.Flush()
}
