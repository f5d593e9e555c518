// Package review presents a comparison to a reviewer: as text for a terminal,
// or as Markdown for a pull request. Both show one outline, in which what is
// dangerous comes first and the same change in many places is one entry.
package review

import (
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Summary counts the changes in one line, such as "1 immutable, 900 added; 3 apps not built".
// An immutable change counts only as that. The line holds none of the users' text.
func Summary(r compare.Report) string {
	var counts [len(headings)]int
	unbuilt := 0
	for _, cluster := range r.Clusters {
		unbuilt += len(reasons(cluster))
		for _, change := range cluster.Changes {
			counts[topicOf(change)]++
		}
	}
	var parts []string
	for t, count := range counts {
		if count > 0 {
			parts = append(parts, strconv.Itoa(count)+" "+headings[t].word)
		}
	}
	summary := "no changes"
	if parts != nil {
		summary = strings.Join(parts, ", ")
	}
	if unbuilt > 0 {
		summary += "; " + diag.Count(unbuilt, "app") + " not built"
	}
	return summary
}
