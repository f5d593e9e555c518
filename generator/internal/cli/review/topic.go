package review

import (
	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// topic is what a section is about.
type topic int

// The topics, in the order in which they show.
const (
	refused topic = iota
	headUnbuilt
	rerun
	removed
	changed
	added
	moved
	baseUnbuilt
	bothUnbuilt
	unstable
)

func (t topic) dangerous() bool { return t <= removed }

// footnote reports whether the topic is the same in most pull requests.
func (t topic) footnote() bool { return t >= bothUnbuilt }

// heading is how a topic shows.
type heading struct {
	// word is for the summary, and noun is what the section counts.
	title, word, noun string
	// meaning says what follows for the cluster, where the title does not.
	meaning    string
	icon, mark string
	color      diag.Color
}

var headings = [...]heading{
	refused:     {"Immutable", "immutable", "object", "The API server will refuse these updates.", "⛔", "!", diag.Red},
	headUnbuilt: {"Not built in the head", "", "app", "These apps fail to build only with this change, so they are not compared.", "⛔", "!", diag.Red},
	rerun:       {"Rerun", "rerun", "Job", "These Jobs get new names and will run again.", "🔁", "*", diag.Yellow},
	removed:     {"Removed", "removed", "object", "An applier that prunes will delete these.", "🗑️", "-", diag.Red},
	changed:     {"Changed", "changed", "object", "", "", "~", diag.Yellow},
	added:       {"Added", "added", "object", "", "", "+", diag.Green},
	moved:       {"Moved", "moved", "object", "", "", ">", diag.Cyan},
	baseUnbuilt: {"Not built in the base", "", "app", "These apps build now, but there is nothing to compare them with.", "", "?", diag.Yellow},
	bothUnbuilt: {"Not compared", "", "app", "Neither side builds these apps, so a change in them does not show.", "", "?", diag.Cyan},
	unstable:    {"Unstable", "", "object", "Some fields differ from one build to the next. Those fields are not compared.", "", "?", diag.Cyan},
}

func topicOf(c compare.Change) topic {
	if len(c.Immutable) > 0 {
		return refused
	}
	switch c.Type {
	case compare.Rerun:
		return rerun
	case compare.Removed:
		return removed
	case compare.Added:
		return added
	case compare.Moved:
		return moved
	default:
		return changed
	}
}

func topicOfSide(side compare.Side) topic {
	switch side {
	case compare.Head:
		return headUnbuilt
	case compare.Base:
		return baseUnbuilt
	default:
		return bothUnbuilt
	}
}
