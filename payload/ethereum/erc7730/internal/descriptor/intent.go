package descriptor

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tutti/tutti/payload/ethereum/erc7730/internal/data"
)

// A Phrase of an interpolated intent is the descriptor's words, or what a field shows.
type Phrase struct {
	Words string
	Field *Field
}

const maxSentenceSize = 1024

var phrasePattern = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[^{}]+|[{}]`)

func (p *parser) intent(format object, fallback string) string {
	pairs, isObject := format["intent"].(object)
	if !isObject {
		return cmp.Or(p.constant(p.text(format, "intent"), "intent"), fallback)
	}
	var written []string
	for _, label := range pairs.names() {
		written = append(written, label+": "+p.text(pairs, label))
	}
	return cmp.Or(strings.Join(written, ", "), fallback)
}

// sentence is nil where the standard says to fall back on the plain intent.
func (p *parser) sentence(template string, root data.Path, fields []*Field) (sentence []Phrase) {
	if len(template) > maxSentenceSize {
		return nil
	}
	for _, piece := range phrasePattern.FindAllString(template, -1) {
		phrase, inner := Phrase{Words: piece}, strings.Trim(piece, "{}")
		switch {
		case piece == "{{" || piece == "}}":
			phrase.Words = piece[:1]
		case inner == "":
			return nil
		case inner != piece && isReference(inner):
			lenient := &parser{tree: p.tree}
			if phrase.Words = lenient.constant(inner, inner); lenient.err != nil {
				return nil
			}
		case inner != piece:
			path, err := root.Follow(root, inner)
			if err != nil {
				return nil
			}
			if phrase = (Phrase{Field: alwaysShown(fields, path.Elements())}); phrase.Field == nil {
				return nil
			}
		}
		sentence = append(sentence, phrase)
	}
	return sentence
}

func alwaysShown(fields []*Field, path data.Path) *Field {
	for _, f := range fields {
		if f.Format != "" && f.IfNotIn == nil && f.Source.Map == nil && f.Source.Path != nil && f.Source.Path.Equal(path) {
			return f
		}
		if inner := alwaysShown(f.Group, path); inner != nil {
			return inner
		}
	}
	return nil
}
