package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word that a word is probably a typo for, or "".
func Nearest(word string, known []string) string {
	const longestWord = 100
	if len(word) > longestWord {
		return ""
	}
	nearest, least := "", max(2, len(word)/3)+1
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Suggest gives a new diagnostic the cure for an unknown word, and returns it.
func (d *Diagnostic) Suggest(word string, known []string) *Diagnostic {
	if d.Suggestion = Nearest(word, known); d.Suggestion != "" {
		return d.Curef("did you mean %q?", d.Suggestion)
	}
	return d.Curef("use one of: %s", strings.Join(known, ", "))
}
