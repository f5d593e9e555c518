package build

import (
	"maps"
	"sync"
)

// Reuse lets two revisions of a repository take over each other's builds. The
// zero value is ready to use, and it is safe for concurrent use.
type Reuse struct {
	// kept maps a reuseKey to the last outcome that was computed for it.
	kept sync.Map
}

// reuseKey is what a value depends on besides the files.
type reuseKey struct {
	scope, key, name string
	options          Options
}

// outcome is a value, and what it was computed from.
type outcome[T any] struct {
	value T
	trace *trace
}

// trace is the questions that one computation has asked about the files, and their answers.
type trace struct {
	lock    sync.Mutex
	answers map[question]*answer
	// partial is set if it has depended on more than those.
	partial bool
}

// Reusable is like Once, but with Reuse it takes the value over from another
// repository, if all that compute has asked there has the same answer here.
// So compute must depend only on the key and on the repository that it is given.
func Reusable[T any](r *Repository, scope, key string, compute func(*Repository) T) T {
	if r.Reuse == nil {
		return once(r, scope, key, func() T { return compute(r) })
	}
	found := once(r, scope, key, func() outcome[T] {
		id := reuseKey{scope, key, r.name, r.Options}
		// Each revision has its own, and IsOutput is a question.
		id.options.Output = ""
		kept, _ := r.Reuse.kept.Load(id)
		if other, is := kept.(outcome[T]); is && other.trace.holdsIn(r.Untraced()) {
			return other
		}
		traced := *r
		traced.trace = &trace{answers: map[question]*answer{}}
		made := outcome[T]{compute(&traced), traced.trace}
		if !made.trace.partial {
			r.Reuse.kept.Store(id, made)
		}
		return made
	})
	// Whoever uses a value depends on all that it does, though another has computed it.
	r.trace.include(found.trace)
	return found.value
}

// NoReuse keeps the computations that r serves from being taken over, as they depend on more than r can see.
func (r *Repository) NoReuse() { r.trace.include(&trace{partial: true}) }

// Untraced returns the repository for work that is the same for all revisions, such as a download.
func (r *Repository) Untraced() *Repository {
	if r.trace == nil {
		return r
	}
	untraced := *r
	untraced.trace = nil
	return &untraced
}

func (t *trace) note(q question, a *answer) {
	if t != nil {
		t.lock.Lock()
		defer t.lock.Unlock()
		t.answers[q] = a
	}
}

func (t *trace) include(finished *trace) {
	if t != nil {
		t.lock.Lock()
		defer t.lock.Unlock()
		maps.Copy(t.answers, finished.answers)
		t.partial = t.partial || finished.partial
	}
}

func (t *trace) holdsIn(r *Repository) bool {
	for q, a := range t.answers {
		if !a.equal(r.ask(q)) {
			return false
		}
	}
	return true
}
