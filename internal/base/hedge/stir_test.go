package hedge

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"testing/cryptotest"
	"testing/iotest"
	"testing/synctest"
)

func TestNoDrawRepeatsEvenIfTheGeneratorAndTheClockDo(t *testing.T) {
	for name, draw := range map[string]func(p []byte){
		"Read":         Read,
		"StirIfSystem": func(p []byte) { StirIfSystem(rand.Reader, p) },
		"Stirring":     func(p []byte) { _, _ = Stirring(rand.Reader, nil).Read(p) },
	} {
		var drawn [2][32]byte
		for i := range drawn {
			cryptotest.SetGlobalRandom(t, 1)
			synctest.Test(t, func(*testing.T) { draw(drawn[i][:]) })
		}
		if drawn[0] == drawn[1] {
			t.Errorf("%s repeats %x", name, drawn[0])
		}
	}
}

func TestEveryBlockIsStirredApart(t *testing.T) {
	drawn, blocks := make([]byte, 3*32+8), map[[8]byte]bool{{}: true}
	Stir(drawn)
	for block := range slices.Chunk(drawn, 8) {
		blocks[[8]byte(block)] = true
	}
	if len(blocks) != 1+len(drawn)/8 {
		t.Fatalf("%x", drawn)
	}
}

func TestTwoProcessesStirDifferently(t *testing.T) {
	const child = "TUTTI_TEST_STIR"
	if os.Getenv(child) != "" {
		zeros := make([]byte, 32)
		Stir(zeros)
		_, _ = os.Stdout.Write(zeros)
		return
	}
	if runtime.GOARCH == "wasm" {
		t.Skip("no processes")
	}
	first := func() []byte {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1")
		out, err := cmd.Output()
		if err != nil || len(out) < 32 {
			t.Fatal(out, err)
		}
		return out[:32]
	}
	if bytes.Equal(first(), first()) {
		t.Fatal("the first draw of each process is the same")
	}
}

func TestOtherSourcesAreLeftAsTheyAre(t *testing.T) {
	drawn := []byte("as it was")
	StirIfSystem(bytes.NewReader(nil), drawn)
	again, err := io.ReadAll(Stirring(Seeded{bytes.NewReader(drawn)}, nil))
	if err != nil || string(again) != "as it was" {
		t.Fatalf("%q, %v", again, err)
	}
	if _, err := Stirring(iotest.ErrReader(io.ErrNoProgress), nil).Read(drawn); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("a broken generator: %v", err)
	}
}
