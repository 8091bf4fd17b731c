package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A load is how a service fared with 64 requests in flight.
type load struct {
	PerSecond float64 `json:"signatures_per_second"`
	Median    float64 `json:"median_ns"`
	P99       float64 `json:"p99_ns"`
}

func (l *load) String() string {
	return fmt.Sprintf("%.0f signatures/s   median %.0f ms   99th percentile %.0f ms", l.PerSecond, l.Median/1e6, l.P99/1e6)
}

// serviceRun sums the CPU time of three signers and their relay, which the fault
// run's harness starts. The yardstick is timed meanwhile, since a shared
// machine's speed drifts.
func serviceRun(key string, signatures int) func(name string, quick bool) (result, *load, error) {
	return func(name string, quick bool) (result, *load, error) {
		if quick {
			signatures = 1 // the harness has its own minimum
		}
		stop := sampleVerification()
		figures, err := runHarness(key, signatures, "cpu-ns/signature", "signatures/s", "median-ns", "p99-ns", "began-unix-ms", "ended-unix-ms")
		readings, sampleErr := stop()
		if err := errors.Join(err, sampleErr); err != nil {
			return result{}, nil, err
		}
		var during []float64
		for _, s := range readings {
			if s.at >= figures[4] && s.at <= figures[5] {
				during = append(during, s.took)
			}
		}
		if len(during) == 0 {
			return result{}, nil, errors.New("the yardstick was not timed during the load")
		}
		ours, yardstick := figures[0], median(during)
		measured := result{Name: name, Ours: math.Round(ours), Yardstick: math.Round(yardstick), Ratio: math.Round(ours/yardstick*1e4) / 1e4}
		return measured, &load{figures[1], figures[2], figures[3]}, nil
	}
}

// A reading is the CPU time of one verification, at a Unix time in milliseconds.
type reading struct{ at, took float64 }

// sampleVerification times the yardstick now and then, until stop is called.
func sampleVerification() (stop func() ([]reading, error)) {
	var readings []reading
	var stopped atomic.Bool
	ended := make(chan error)
	go func() {
		runtime.LockOSThread()
		c, err := protocolContest(1, nil)
		for sample := 0; err == nil && !stopped.Load(); sample++ {
			err = c.yardstick.run(sample % samples) // fills the caches again, which the load has taken
			start := threadTime()
			err = errors.Join(err, c.yardstick.run((sample+1)%samples))
			readings = append(readings, reading{float64(time.Now().UnixMilli()), float64(threadTime()-start) / float64(c.yardstick.operations)})
			time.Sleep(50 * time.Millisecond)
		}
		ended <- err
	}()
	return func() ([]reading, error) {
		stopped.Store(true)
		err := <-ended
		return readings, err
	}
}

func threadTime() int64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // fails only for an unknown clock
	return t.Nano()
}

// runHarness returns a figure for each unit.
func runHarness(key string, signatures int, units ...string) (figures []float64, err error) {
	cmd := exec.Command("go", "test", "./service/internal/trial", "-run=^$", "-bench=Service/"+key, "-benchtime=1x", "-requests", strconv.Itoa(signatures))
	cmd.Dir, cmd.Env = "..", append(os.Environ(), "CGO_ENABLED=0", "CGO_LDFLAGS=") // as it ships
	output, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w:\n%s", err, output)
	}
	words := strings.Fields(string(output))
	for _, unit := range units {
		i := slices.Index(words, unit)
		if i < 1 {
			return nil, fmt.Errorf("no %s was measured; this row needs Linux:\n%s", unit, output)
		}
		figure, err := strconv.ParseFloat(words[i-1], 64)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure)
	}
	return figures, nil
}
