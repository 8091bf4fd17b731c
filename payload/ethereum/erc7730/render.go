package erc7730

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/descriptor"
)

// The limits of a display, with its inner calls.
const (
	maxFields = 1000
	maxText   = 128 << 10
	// maxSteps bounds the values that are decoded or looked at, shown or not.
	maxSteps = 1 << 18
)

var errTooLong = fmt.Errorf("it is too long: a display has at most %d fields and %d KiB, from %d values", maxFields, maxText>>10, maxSteps)

// A job is one description, and what it has used of the limits.
type job struct {
	registry            *Registry
	names               payload.Names
	fields, text, steps int
}

func (j *job) spend(steps int) error {
	if j.steps += steps; j.steps > maxSteps || j.fields > maxFields || j.text > maxText {
		return errTooLong
	}
	return nil
}

// A renderer makes the display of one call, outer or inner.
type renderer struct {
	*job
	format *descriptor.Format
	call   data.Call
	depth  int

	result Display
	// headings wait for the next field that is shown.
	headings []string
	// shown is what each field gave, for the sentence.
	shown map[*descriptor.Field][]string
}

func (r *renderer) display() (*Display, error) {
	r.result, r.shown = Display{Intent: r.format.Intent, Owner: r.format.Owner}, map[*descriptor.Field][]string{}
	r.text += len(r.result.Intent) + len(r.result.Owner)
	if err := r.sequence(r.format.Fields, nil); err != nil {
		return nil, err
	}
	r.result.Sentence = r.sentence()
	return &r.result, r.spend(0)
}

func (r *renderer) places(f *descriptor.Field, outer data.Place) ([]data.Place, error) {
	if f.Source.Path == nil {
		return []data.Place{outer}, r.spend(1)
	}
	places, err := r.call.Places(*f.Source.Path, outer, r.spend)
	if err != nil {
		return nil, fmt.Errorf("%.64q: %w", f.Label, err)
	}
	return places, nil
}

// sequence shows all of one field before the next.
func (r *renderer) sequence(fields []*descriptor.Field, outer data.Place) error {
	for _, f := range fields {
		places, err := r.places(f, outer)
		if err != nil {
			return err
		}
		for _, place := range places {
			if err := r.show(f, place); err != nil {
				return err
			}
		}
	}
	return nil
}

// bundle shows the first element of each array, then the second of each, and so on. Other fields come first.
func (r *renderer) bundle(fields []*descriptor.Field, outer data.Place) error {
	var arrays []*descriptor.Field
	var columns [][]data.Place
	for i, f := range fields {
		if f.Source.Loops() <= len(outer) {
			if err := r.sequence(fields[i:i+1], outer); err != nil {
				return err
			}
			continue
		}
		places, err := r.places(f, outer)
		if err != nil {
			return err
		}
		if arrays, columns = append(arrays, f), append(columns, places); len(places) != len(columns[0]) {
			return fmt.Errorf("arrays that belong together have %d and %d elements", len(columns[0]), len(places))
		}
	}
	for row := 0; len(columns) > 0 && row < len(columns[0]); row++ {
		for i, f := range arrays {
			if err := r.show(f, columns[i][row]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *renderer) show(f *descriptor.Field, place data.Place) error {
	if f.Group == nil {
		if err := r.leaf(f, place); err != nil {
			return fmt.Errorf("%.64q: %w", f.Label, err)
		}
		return nil
	}
	before, walk := len(r.headings), r.sequence
	if f.Label != "" {
		r.headings = append(r.headings, f.Label)
	}
	if f.Bundled {
		walk = r.bundle
	}
	err := walk(f.Group, place)
	r.headings = r.headings[:min(before, len(r.headings))] // The label of a group that showed nothing heads nothing.
	return err
}

func (r *renderer) leaf(f *descriptor.Field, place data.Place) error {
	value, err := f.Source.In(&r.call, place)
	if err != nil {
		return err
	}
	if err := r.spend(value.Words()); err != nil {
		return err
	}
	if _, matches := f.MustMatch.Find(value); f.MustMatch != nil && !matches {
		return errors.New("it is none of the values that the descriptor allows")
	}
	if _, isHidden := f.IfNotIn.Find(value); isHidden || f.MustMatch != nil {
		return nil
	}
	field, err := (&cell{renderer: r, spec: f, place: place}).format(value)
	if err != nil {
		return err
	}
	if f.Separator != "" && len(place) > 0 {
		r.headings = append(r.headings, strings.ReplaceAll(f.Separator, "{index}", strconv.Itoa(place[len(place)-1].Index)))
	}
	field.Label, field.Heading, r.headings = f.Label, strings.Join(r.headings, ", "), nil
	r.result.Fields, r.shown[f] = append(r.result.Fields, field), append(r.shown[f], field.quoted())
	r.fields++
	r.text += len(field.Heading) + len(field.Label) + len(field.Text())
	return r.spend(0)
}

// sentence is empty if a field in it showed nothing, or if it does not fit.
func (r *renderer) sentence() string {
	var sentence strings.Builder
	for _, phrase := range r.format.Sentence {
		values := r.shown[phrase.Field]
		if sentence.WriteString(phrase.Words + strings.Join(values, " and ")); phrase.Field != nil && values == nil || r.text+sentence.Len() > maxText {
			return ""
		}
	}
	r.text += sentence.Len()
	return sentence.String()
}
