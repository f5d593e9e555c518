// Package lists has the operations on slices that the standard library lacks.
package lists

// Map returns what convert makes of each item.
func Map[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// GroupBy groups items by a key, in the order in which the keys first come.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}

// Count returns how many items a test selects.
func Count[T any](items []T, selects func(T) bool) (n int) {
	for _, item := range items {
		if selects(item) {
			n++
		}
	}
	return n
}
