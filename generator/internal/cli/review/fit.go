package review

import "slices"

// draft is a section, and the first of its entries as they will show.
type draft struct {
	section
	items []item
}

// item is an entry in Markdown.
type item struct {
	text string
	// whole is set if nothing is left out of the text, and stuck if it can grow no more.
	whole, stuck bool
}

const (
	// briefLimit is listItem's limit for an entry at its shortest.
	briefLimit = 4
	// The bytes that each section gets first, so that a flood in one does not empty the others.
	dangerousShare = 8_000
	otherShare     = 1_000
)

// fit spends room, in bytes, on the entries. The dangerous sections come first,
// and within each group every entry shows briefly before any shows in full.
func fit(sections []section, room int) []*draft {
	var dangerous, others, footnotes []*draft
	for _, s := range sections {
		d := &draft{section: s}
		share := otherShare
		switch {
		case s.topic.dangerous():
			dangerous, share = append(dangerous, d), dangerousShare
		case s.topic.footnote():
			footnotes = append(footnotes, d)
		default:
			others = append(others, d)
		}
		room -= d.extend(min(room, share))
	}
	for _, group := range [][]*draft{dangerous, others, footnotes} {
		for _, d := range group {
			room -= d.extend(room)
		}
		for limit := 2 * briefLimit; limit < sizeLimit; limit *= 2 {
			for _, d := range group {
				room -= d.deepen(limit, room)
			}
		}
	}
	return slices.Concat(dangerous, others, footnotes)
}

// extend adds brief entries while they fit, and returns the bytes spent.
func (d *draft) extend(room int) (spent int) {
	for _, e := range d.entries[len(d.items):] {
		text, whole := listItem(e, briefLimit)
		if spent+len(text) > room {
			// Very long names must not keep an entry, and all those after it, from showing.
			if text, whole = listItem(e, 1); spent+len(text) > room {
				break
			}
		}
		spent += len(text)
		d.items = append(d.items, item{text: text, whole: whole})
	}
	return spent
}

// deepen shows more of each entry where that fits, and returns the bytes spent.
func (d *draft) deepen(limit, room int) (spent int) {
	for i, it := range d.items {
		if it.whole || it.stuck {
			continue
		}
		text, whole := listItem(d.entries[i], limit)
		if growth := len(text) - len(it.text); spent+growth <= room {
			spent += growth
			d.items[i] = item{text: text, whole: whole, stuck: text == it.text}
		} else {
			d.items[i].stuck = true
		}
	}
	return spent
}

func (d *draft) whole() bool {
	return len(d.items) == len(d.entries) && !slices.ContainsFunc(d.items, func(it item) bool { return !it.whole })
}

// leftOut counts the objects or apps of the entries that do not show.
func (d *draft) leftOut() int {
	type one struct {
		subject subject
		cluster string
	}
	// A changed object can be in several entries.
	seen := map[one]bool{}
	for _, e := range d.entries[len(d.items):] {
		for _, p := range e.places {
			for _, cluster := range p.clusters {
				seen[one{p.subject, cluster}] = true
			}
		}
	}
	return len(seen)
}
