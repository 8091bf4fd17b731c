package freeze

import (
	"testing"
	"testing/synctest"
)

// The clock moves only while Set waits, so a shorter wait would leave the old answer in place.
func TestAWatchSeesEachChangeAsSoonAsItIsMade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &Watch{Markers: In(t.TempDir())}
		for _, key := range []string{"treasury", All} {
			if w.Frozen("treasury") || w.Frozen("other") {
				t.Fatal("frozen without a marker")
			}
			if err := w.Markers.Set(key); err != nil || !w.Frozen("treasury") || w.Frozen("other") != (key == All) {
				t.Fatalf("the marker %q is not seen: %v", key, err)
			}
			if err := w.Markers.Clear(key); err != nil {
				t.Fatal(err)
			}
		}
	})
}
