package bitcoin

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/payload"
)

const (
	// maxAlike is how many lines of one sort are listed before they give way to their total.
	maxAlike = 4
	// Of more than maxPayees payees, the largestPayees are listed.
	maxPayees     = 16
	largestPayees = 8
)

var (
	// The labels of the lines that stand for one input or one output, each with the words for several.
	inputLabels = map[string]string{
		"spend": "coins of this key", "signed": "coins that are already signed", "foreign": "coins that this key does not sign for", "input": "coins",
	}
	outputLabels = map[string]string{"change": "outputs, each proved to be change", "data": "outputs of data", "pay": "outputs"}

	numbers = regexp.MustCompile(`\d+`)
)

// A part is an input or output, or several, with its line.
type part struct {
	payload.Line
	fields map[string]any
	amount int64
	count  int
}

// Shorten fits the lines and warnings of a long Bitcoin summary on a screen, and reports whether it had to.
// Coins and change become totals, and locks and warnings of one sort become one. If it
// leaves out payees, they are the smallest, and a warning gives their total. The rest of the summary stays whole.
func Shorten(s payload.Summary) (short payload.Summary, shortened bool) {
	inputs, outputs := partsOf(s.Lines, inputLabels, s.Inputs), partsOf(s.Lines, outputLabels, s.Outputs)
	if !strings.HasPrefix(s.Chain, "bitcoin:") || inputs == nil || outputs == nil {
		return s, false
	}
	short, short.Lines, short.Warnings = s, nil, foldWarnings(s.Warnings)
	groups := map[string][]part{}
	for _, p := range slices.Concat(inputs, outputs) {
		groups[p.Label] = append(groups[p.Label], p)
	}
	sizes := map[string]int{}
	for _, line := range s.Lines {
		sizes[line.Label]++
	}
	done := map[string]bool{}
	for _, line := range s.Lines {
		label, group := line.Label, groups[line.Label]
		switch {
		case done[label]:
			continue
		case label == "pay" && len(group) > maxPayees:
			foldPayees(&short, group)
		case label == "lock" && sizes[label] > maxAlike:
			short.Lines = append(short.Lines, foldLocks(s.Lines)...)
		case label != "pay" && len(group) > maxAlike:
			short.Lines = append(short.Lines, payload.Line{Label: label, Text: total(group, cmp.Or(inputLabels[label], outputLabels[label]))})
		default:
			short.Lines = append(short.Lines, line)
			continue
		}
		done[label] = true
	}
	return short, len(done) > 0 || len(short.Warnings) < len(s.Warnings)
}

// partsOf returns nil unless there is exactly one line for each input or output.
func partsOf(lines []payload.Line, labels map[string]string, all []map[string]any) (parts []part) {
	for _, line := range lines {
		if labels[line.Label] != "" {
			parts = append(parts, part{Line: line, count: 1})
		}
	}
	if len(parts) != len(all) {
		return nil
	}
	for i, fields := range all {
		parts[i].fields = fields
		parts[i].amount, _ = fields["amount"].(int64)
	}
	return parts
}

func total(group []part, what string) string {
	var amount int64
	var unknown, byScript int
	for _, p := range group {
		if amount += p.amount; p.fields["amount"] == nil {
			unknown++
		}
		if strings.Contains(p.Text, byScriptPath) {
			byScript++
		}
	}
	text := fmt.Sprintf("%s in %d %s", inBTC(amount), len(group), what)
	if byScript > 0 {
		text += fmt.Sprintf(", %d of them by a script path", byScript)
	}
	if unknown > 0 {
		text += fmt.Sprintf(", without the unknown amounts of %d of them", unknown)
	}
	return text
}

// foldPayees adds up the outputs to one script first, so that splitting a large payment does not hide it.
func foldPayees(s *payload.Summary, outputs []part) {
	var all []part
	places := map[string]int{}
	for _, p := range outputs {
		script, _ := p.fields["script"].(string)
		if i, seen := places[script]; seen {
			all[i].amount += p.amount
			all[i].count++
			continue
		}
		places[script], p.Text = len(all), strings.TrimPrefix(p.Text, inBTC(p.amount))
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(b.amount, a.amount) })
	listed := all
	if len(all) > maxPayees {
		listed = all[:largestPayees]
	}
	s.Lines = append(s.Lines, payload.Line{Label: "pay", Text: total(outputs, "outputs") + ", by payee and largest first:"})
	for _, p := range listed {
		if p.Text = inBTC(p.amount) + p.Text; p.count > 1 {
			p.Text += fmt.Sprintf(", in %d outputs", p.count)
		}
		s.Lines = append(s.Lines, p.Line)
	}
	if rest := all[len(listed):]; len(rest) > 0 {
		s.Warnings = append(s.Warnings, payload.Warning{Text: fmt.Sprintf("%s are NOT listed; none gets more than %s", total(rest, "payments to further payees"), inBTC(rest[0].amount))})
	}
}

// alike groups the items whose texts differ only in numbers, in the order of their first.
func alike[T any](items []T, text func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		shape := numbers.ReplaceAllString(text(item), "0")
		if _, seen := places[shape]; !seen {
			places[shape], groups = len(groups), append(groups, nil)
		}
		groups[places[shape]] = append(groups[places[shape]], item)
	}
	return groups
}

// foldLocks keeps the longest lock of each sort.
func foldLocks(lines []payload.Line) (folded []payload.Line) {
	length := func(lock payload.Line) (n int) {
		for _, number := range numbers.FindAllString(lock.Text, -1) {
			n, _ = strconv.Atoi(number) // the last is the length
		}
		return n
	}
	locks := slices.DeleteFunc(slices.Clone(lines), func(line payload.Line) bool { return line.Label != "lock" })
	for _, group := range alike(locks, func(line payload.Line) string { return line.Text }) {
		longest := slices.MaxFunc(group, func(a, b payload.Line) int { return cmp.Compare(length(a), length(b)) })
		if len(group) > 1 {
			longest.Text += fmt.Sprintf("; %d more inputs wait no longer", len(group)-1)
		}
		folded = append(folded, longest)
	}
	return folded
}

func foldWarnings(warnings []payload.Warning) (folded []payload.Warning) {
	for _, group := range alike(warnings, func(w payload.Warning) string { return w.Override + " " + w.Text }) {
		if len(group) > maxAlike {
			group[0].Text += fmt.Sprintf("; and %d more warnings like this one", len(group)-1)
			group = group[:1]
		}
		folded = append(folded, group...)
	}
	return folded
}
