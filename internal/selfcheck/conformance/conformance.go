// Package conformance runs official test vectors against this module's code.
//
// The module holds no vectors. [Run] reads them from a file system that has one
// folder for each suite: bip340, bip327, schnorr-2018, rfc9591 and bip445.
// WebAssembly builds leave out the last two. The subpackage wallet adds the suites
// of Bitcoin wallets, and the subpackage vectors finds or downloads such a folder.
//
// A case that must be rejected passes only if the rejection has the reason that
// the file gives, and blames the same party for the same contribution. A file
// that is missing, unreadable or short of cases shows up as a failed case.
package conformance

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
)

// ErrNoSuites means that a folder holds nothing that [Run] knows, or that
// [RunSuite] was given an unknown name.
var ErrNoSuites = errors.New("conformance: found none of the folders bip340, bip327, schnorr-2018, rfc9591 and bip445")

// NoIndex is the Index of a [Case] that reports a fault of a whole file or group.
const NoIndex = -1

// Case is the outcome of one test vector. Its text comes partly from the file,
// so escape it before display.
type Case struct {
	File  string // from the root, such as "bip327/tweak_vectors.json"
	Group string // the list within the file, if it has several
	// Index is the file's own number for the case, or else its position in the
	// group from 0, or NoIndex.
	Index    int
	Comment  string
	Expected string
	Got      string
	OK       bool
}

// Suite holds the outcomes of one folder. It has at least one case.
type Suite struct {
	Name  string
	Cases []Case
	// Skipped lists absent files that have no upstream to be downloaded from.
	Skipped []string
}

// Passed returns the number of cases that passed.
func (s Suite) Passed() int { return len(s.Cases) - s.Failed() }

// Failed returns the number of cases that failed.
func (s Suite) Failed() (count int) {
	for _, c := range s.Cases {
		if !c.OK {
			count++
		}
	}
	return count
}

type suiteRunner struct {
	name  string
	files []fileRunner
}

type fileRunner struct {
	name     string
	run      func(data []byte) ([]Case, error)
	optional bool
}

func suiteRunners() []suiteRunner {
	return append([]suiteRunner{
		{"bip340", bip340Files()},
		{"bip327", bip327Files()},
		{"schnorr-2018", schnorr2018Files()},
	}, frostRunners()...)
}

// An Extension is a suite of one file, whose runner is in another package so
// that only those who want it link it.
type Extension struct {
	Suite, File string
	// Run gets the file as UTF-8.
	Run func(data []byte) ([]Case, error)
}

// Run runs every suite that is at least partly present in files, and ignores
// other folders. A nil error does not mean that the cases passed: see
// [Suite.Failed].
func Run(files fs.FS, extensions ...Extension) ([]Suite, error) {
	runners := suiteRunners()
	for _, e := range extensions {
		runners = append(runners, suiteRunner{e.Suite, []fileRunner{{name: e.File, run: e.Run}}})
	}
	var suites []Suite
	for _, runner := range runners {
		if files != nil && runner.presentIn(files) {
			suites = append(suites, runner.run(func(name string) ([]byte, error) { return readFile(files, name) }))
		}
	}
	if len(suites) == 0 {
		return nil, ErrNoSuites
	}
	return suites, nil
}

// RunSuite is [Run] for one suite whose files are in memory, and spares a
// WebAssembly module the weight of a file system. content is asked for each of
// the suite's files by its path, such as "bip327/tweak_vectors.json".
func RunSuite(name string, content func(path string) (data []byte, found bool)) (Suite, error) {
	for _, runner := range suiteRunners() {
		if runner.name != name {
			continue
		}
		return runner.run(func(path string) ([]byte, error) {
			if data, found := content(path); found {
				return data, nil
			}
			return nil, errMissing
		}), nil
	}
	return Suite{}, ErrNoSuites
}

func (r suiteRunner) presentIn(files fs.FS) bool {
	_, err := fs.Stat(files, r.name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (r suiteRunner) run(read func(name string) ([]byte, error)) Suite {
	suite := Suite{Name: r.name}
	for _, file := range r.files {
		name := path.Join(r.name, file.name)
		data, err := read(name)
		if file.optional && errors.Is(err, errMissing) {
			suite.Skipped = append(suite.Skipped, name)
			continue
		}
		var cases []Case
		if err == nil {
			data, err = toText(data)
		}
		if err == nil {
			cases, err = file.run(data)
		}
		if err != nil {
			cases = []Case{{Index: NoIndex, Expected: "a readable vector file", Got: err.Error()}}
		}
		for _, c := range cases {
			c.File = name
			suite.Cases = append(suite.Cases, c)
		}
	}
	return suite
}

// requireCount adds a failure if a group has fewer cases than at the pinned
// commit, so that a file that was cut short cannot pass.
func requireCount(cases []Case, group string, count int) []Case {
	if len(cases) >= count {
		return cases
	}
	return append(cases, Case{
		Group:    group,
		Index:    NoIndex,
		Expected: fmt.Sprintf("at least %d cases", count),
		Got:      fmt.Sprintf("only %d", len(cases)),
	})
}
