package audit

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestVerificationAcrossFiles(t *testing.T) {
	content, head, err := chain(Head{}, []Entry{{}, {}, {}, {Event: eventRotated}, {}, {}, {Event: eventRotated}, {}, {}})
	must(t, err)
	lines := bytes.SplitAfter(content, []byte("\n"))
	span := func(first, last int) []byte { return bytes.Join(lines[first-1:last], nil) }
	editLast := func(b []byte) []byte { return append(bytes.TrimSuffix(b, []byte("}\n")), " }\n"...) }
	other, _ := sample(t)
	type files = map[string][]byte // by their endings
	for name, c := range map[string]struct {
		files   files
		first   uint64
		problem string
	}{
		"numbered":           {files: files{".10.gz": pack(span(1, 3)), ".9": span(4, 6), "": span(7, 9)}, first: 1},
		"dated":              {files: files{"-20260101.gz": pack(span(1, 3)), "-2026-01-02": span(4, 6), "": span(7, 9)}, first: 1},
		"just moved":         {files: files{".2": span(1, 3), ".1": span(4, 9)}, first: 1},
		"just emptied":       {files: files{".1": span(1, 9), ".2": nil, "": nil}, first: 1},
		"overlapping":        {files: files{".3": span(1, 6), ".2": span(2, 3), ".1": span(2, 7), "": span(5, 9)}, first: 1},
		"torn copy":          {files: files{".1": span(1, 4)[:len(span(1, 4))-9], "": span(4, 9)}, first: 1},
		"being compressed":   {files: files{".1": span(1, 6), ".1.gz": pack(span(1, 6))[:200], "": span(7, 9)}, first: 1},
		"among other files":  {files: files{".bak": other, ".1.sig": other, "2": other, "": span(1, 9)}, first: 1},
		"oldest deleted":     {files: files{".1": span(4, 6), "": span(7, 9)}, first: 4},
		"deleted, with copy": {files: files{".1": span(4, 6), "": span(4, 9)}, first: 4},
		"all old deleted":    {files: files{"": span(7, 9)}, first: 7},

		"start cut":         {files: files{"": span(8, 9)}, problem: "line 1 does not follow"},
		"gap":               {files: files{".2": span(1, 3), "": span(7, 9)}, problem: "the entries 4 to 6 are missing before audit.log"},
		"gap of one":        {files: files{".1": span(1, 5), "": span(7, 9)}, problem: "the entries 6 to 6 are missing"},
		"old end edited":    {files: files{".1": editLast(span(1, 6)), "": span(7, 9)}, problem: "line 1 of audit.log does not follow"},
		"repeat edited":     {files: files{".1": editLast(span(1, 6)), "": span(4, 9)}, problem: "line 3 of audit.log differs from the entry 6 in audit.log.1"},
		"another chain":     {files: files{".1": other, "": span(1, 9)}, problem: "differs from the entry 1"},
		"gap within a file": {files: files{".1": span(1, 9), "": append(span(4, 5), span(7, 9)...)}, problem: "line 3 of audit.log does not follow"},
		"junk":              {files: files{".1": []byte("junk\n"), "": span(1, 9)}, problem: "line 1 of audit.log.1 is no entry"},
		"gzip cut":          {files: files{".1.gz": pack(span(1, 6))[:200], "": span(7, 9)}, problem: "cannot be decompressed"},
		"not gzip":          {files: files{".1.gz": span(1, 6), "": span(7, 9)}, problem: "cannot be decompressed"},
		"newest deleted":    {files: files{".1": span(1, 6)}, problem: "no entry has the hash"},
	} {
		s := &site{TB: t, dir: t.TempDir()}
		for ending, content := range c.files {
			s.put("audit.log"+ending, content)
		}
		report, err := VerifyFiles([]string{s.in("audit.log")}, head.Hash)
		if c.problem == "" && (err != nil || report.Head != head || report.First != c.first) ||
			c.problem != "" && (!errors.Is(err, ErrBroken) || !strings.Contains(strings.ReplaceAll(err.Error(), s.dir+string(os.PathSeparator), ""), c.problem)) {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
	if _, err := Verify(bytes.NewReader(span(4, 9))); !errors.Is(err, ErrBroken) {
		t.Errorf("a stream, whose start is not reported, may begin late: %v", err)
	}
	if _, err := VerifyFiles([]string{t.TempDir() + "/audit.log"}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("without any file: %v", err)
	}
}
