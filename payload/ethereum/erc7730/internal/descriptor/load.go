// Package descriptor reads a folder of ERC-7730 files. It merges what they include, replaces their
// references, and checks their paths against the types, so that what it returns is ready to render.
package descriptor

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

const maxIncludes = 8

var schemaVersion = regexp.MustCompile(`erc7730-v([0-9]+)[^/]*$`)

// Load returns the descriptors that are bound to contracts, and what is wrong with those that it leaves out in whole or in part.
func Load(root fs.FS) (descriptors []*Descriptor, problems []error, err error) {
	f, err := readFolder(root)
	if err != nil {
		return nil, nil, err
	}
	included, known := f.included(), signatures{}
	for _, name := range f.names {
		d, faults := f.load(name, known)
		if f.work > maxWork {
			return nil, nil, errTooLarge
		}
		if d != nil {
			descriptors = append(descriptors, d)
		}
		if d == nil && included[name] {
			continue // It need not be complete by itself, and the files that include it report its faults.
		}
		for _, fault := range faults {
			problems = append(problems, fmt.Errorf("%s: %w", name, fault))
		}
	}
	return descriptors, problems, nil
}

func (f *folder) load(name string, known signatures) (*Descriptor, []error) {
	content := f.files[name]
	if content.err != nil && content.isSuspect {
		return nil, []error{content.err}
	}
	if !content.isDescriptor() {
		return nil, nil
	}
	chain, err := f.chain(name)
	if err != nil {
		return nil, []error{err}
	}
	var tree object
	for _, part := range slices.Backward(chain) {
		if f.work += f.files[part].size; tree == nil {
			tree = f.files[part].tree
		} else {
			tree = merge(tree, f.files[part].tree)
		}
	}
	d, faults := parse(tree, known)
	if d != nil {
		d.File, d.Includes = name, chain[1:]
	}
	return d, faults
}

// isDescriptor passes over other JSON that happens to have a key of the same name.
func (f *file) isDescriptor() bool {
	context, _ := f.tree["context"].(object)
	display, _ := f.tree["display"].(object)
	_, includes := f.tree["includes"].(string)
	schema, _ := f.tree["$schema"].(string)
	return includes || context.has("contract") || context.has("eip712") || display.has("formats") || schemaVersion.MatchString(schema)
}

// included finds the files that a sound chain of includes leads to.
func (f *folder) included() map[string]bool {
	included := map[string]bool{}
	for _, name := range f.names {
		if chain, err := f.chain(name); err == nil {
			for _, part := range chain[1:] {
				included[part] = true
			}
		}
	}
	return included
}

// chain lists a file, the one that it includes, and so on.
func (f *folder) chain(name string) ([]string, error) {
	for chain := []string{name}; ; {
		next, err := f.includedBy(name)
		switch {
		case err != nil && len(chain) > 1:
			return nil, fmt.Errorf("it includes %s: %w", name, err)
		case err != nil || next == "":
			return chain, err
		case slices.Contains(chain, next):
			return nil, fmt.Errorf("its includes go round in a circle, back to %s", next)
		case len(chain) > maxIncludes:
			return nil, fmt.Errorf("its includes go more than %d deep", maxIncludes)
		}
		name, chain = next, append(chain, next)
	}
}

// includedBy is empty for a file that includes none.
func (f *folder) includedBy(name string) (string, error) {
	content, found := f.files[name]
	switch {
	case !found:
		return "", errors.New("the folder has no such JSON file")
	case content.err != nil:
		return "", content.err
	case content.tree == nil:
		return "", errors.New("it is no part of a descriptor")
	}
	var c checker
	if version := schemaVersion.FindStringSubmatch(c.text(content.tree, "$schema")); version != nil && version[1] != "1" && version[1] != "2" {
		c.fail("it is of version %.10s of ERC-7730, and only 1 and 2 are read", version[1])
	}
	reference := c.text(content.tree, "includes")
	if c.err != nil || reference == "" {
		return "", c.err
	}
	if strings.Contains(reference, ":") {
		return "", fmt.Errorf("it includes %.200q, and nothing is fetched; put that file in the folder, and include it by a relative path", reference)
	}
	target := path.Join(path.Dir(name), reference)
	if path.IsAbs(reference) || !fs.ValidPath(target) {
		return "", fmt.Errorf("it includes %.200q, which is outside the folder; name a folder that holds both", reference)
	}
	return target, nil
}
