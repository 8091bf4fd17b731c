package audit

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testkit/clitest"
)

func (s *site) logrotate(settings string) {
	s.Helper()
	s.put("logrotate.conf", fmt.Appendf(nil, "%q {\nmissingok\n%s\n}\n", s.in("audit.log"), strings.ReplaceAll(settings, ", ", "\n")))
	output, err := exec.Command("logrotate", "--force", "--state", s.in("logrotate.state"), s.in("logrotate.conf")).CombinedOutput()
	if err != nil && !bytes.Contains(output, []byte("already exists, skipping rotation")) { // a date has been taken
		s.Errorf("%v: %s", err, output)
	}
}

func TestLogrotateLosesNothing(t *testing.T) {
	clitest.Need(t, "logrotate")
	for _, settings := range []string{
		"nocreate", "create", "nocreate, compress", "create, compress, delaycompress", "renamecopy",
		"copytruncate", "copytruncate, compress", "copy", "create, dateext", "copytruncate, dateext, dateformat .%s, compress",
	} {
		t.Run(settings, func(t *testing.T) {
			s := newSite(t)
			s.add(1)
			var stop atomic.Bool
			var writer sync.WaitGroup
			wrote := make(chan struct{})
			writer.Go(func() {
				for !stop.Load() {
					if err := s.Append(s.next(1)...); err != nil {
						t.Error(err)
					}
					select {
					case wrote <- struct{}{}:
					case <-time.After(50 * time.Microsecond):
					}
				}
			})
			for range 6 {
				s.logrotate("rotate 100, " + settings)
				<-wrote
				<-wrote
			}
			stop.Store(true)
			writer.Wait()
			must(t, s.Close())
			s.check()
			s.logrotate("rotate 100, " + settings)
			s.start()
			s.add(1)
			s.check()
		})
	}
}

// With the guide's settings, logrotate takes the files that the log has rotated for its own.
func TestLogrotateDeletesTheOldestOfEitherKind(t *testing.T) {
	clitest.Need(t, "logrotate")
	s := newSite(t, small)
	s.add(80)
	own := s.files()[1:]
	for i, path := range own { // a real log takes more than a second to fill
		s.move(path[len(s.dir):], rotatedName(s.folder.FS(), "audit.log", time.Now().Add(time.Duration(i-100)*time.Minute)))
	}
	s.logrotate("rotate 3, nocreate, dateext, dateformat -%Y%m%d-%H%M%S, compress, delaycompress")
	s.add(1)
	report, err := VerifyFiles(s.files()[:1])
	if err != nil || report.Head != s.Head() || report.First == 1 || report.Files != 4 || len(own) < 5 || !strings.HasSuffix(s.files()[1], ".gz") {
		t.Errorf("%+v, %v, in %q", report, err, s.files())
	}
}
