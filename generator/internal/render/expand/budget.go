package expand

import (
	"sync"
	"sync/atomic"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

const (
	maxObjects = 100_000
	// maxBytes is the limit on input too: the next render must read this one's output.
	maxBytes = 128 << 20
	maxChain = 10
)

// errBudget names both limits, as either may have been passed first.
var errBudget = diag.Errorf("the rules pass the limit of 100,000 generated objects, or of %d MiB in them", maxBytes>>20).
	Curef("narrow their match, or render the input in parts")

// budget stops a run that generates too much, while it is still small.
type budget struct {
	over atomic.Bool

	mutex          sync.Mutex
	targets        map[object.ID]struct{}
	objects, bytes int
}

func (b *budget) spend(target object.ID, size int) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.targets == nil {
		b.targets = map[object.ID]struct{}{}
	}
	if _, repeated := b.targets[target]; !repeated || target.Name == "" {
		b.targets[target] = struct{}{}
		b.objects++
	}
	b.bytes += size
	b.over.Store(b.objects > maxObjects || b.bytes > maxBytes)
}

func (b *budget) spent() bool { return b.over.Load() }
