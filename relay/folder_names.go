package relay

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// When two machines make the same file or folder, a sync tool renames one of
// them. Each tool has its own words, in the user's language, but all keep the
// old name's stem and extension. Their unfinished files begin with "." or "~".
var envelopeName = regexp.MustCompile(`(?:^|[^0-9a-f])([0-9a-f]{32}).*\.tutti`)

// originalName returns the name under which a file was published, or "" for a file that is no envelope.
func originalName(name string) string {
	match := envelopeName.FindStringSubmatch(name)
	if match == nil || name[0] == '.' || name[0] == '~' {
		return ""
	}
	return match[1] + envelopeSuffix
}

// topicDirs finds a topic's folder, and the copies that a sync tool has made of it.
type topicDirs struct {
	own    string
	copies []string
	// The relay's folder may be large, so it is listed only when it has changed, or at relist.
	modified, relist time.Time
}

func (d *topicDirs) find(relayModified time.Time) []string {
	if !relayModified.Equal(d.modified) || !time.Now().Before(d.relist) {
		d.copies, d.modified, d.relist = copiesOf(d.own), relayModified, time.Now().Add(rereadAfter)
	}
	return append([]string{d.own}, d.copies...)
}

func copiesOf(dir string) (copies []string) {
	parent, own := filepath.Split(dir)
	entries, _ := os.ReadDir(parent) // members may be allowed to enter it, and not to list it
	for _, entry := range entries {
		if name := entry.Name(); name != own && strings.Contains(name, own) {
			copies = append(copies, filepath.Join(parent, name))
		}
	}
	return copies
}
