package celexpr

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// budget is what one evaluation may spend. A unit is about one step of an
// expression, or 8 bytes of memory. cel-go's own tracker cannot keep it: that
// charges for a call only after it has run, and takes quadratic time in a loop.
// docs/performance.md has the figures.
const budget = 10_000_000

// Costs, in units.
const (
	listCost    = 8
	mapCost     = 24
	itemCost    = 4
	sortCost    = 8
	zoneCost    = 500
	gzipCost    = 5_000
	objectCost  = 64
	patternCost = 10
	// LookupCost is that of one look-up in the Cluster.
	LookupCost = 20

	bytesBuiltPerUnit = 8
	bytesReadPerUnit  = 32
)

var (
	errBudget   = diag.Errorf("the policy passes the CEL cost budget of %d units for one trigger", budget).Curef("loop over fewer items, or build smaller values")
	errTooLarge = object.ErrTooLarge.Prefixf("the CEL cost budget refuses it: ")
)

func (e *Evaluation) exceed(limit *diag.Diagnostic) {
	e.PassedLimit = true
	e.Abort(limit)
}

// Spend pays for work, or aborts if that passes the budget.
func (e *Evaluation) Spend(units int) {
	if units > budget-e.spent {
		e.exceed(errBudget)
	}
	e.spent += units
}

// reserve pays for a string that is about to be built.
func (e *Evaluation) reserve(size int) {
	e.limitSize(size)
	e.Spend(size / bytesBuiltPerUnit)
}

func (e *Evaluation) limitSize(size int) {
	if size > object.MaxValueSize {
		e.exceed(errTooLarge)
	}
}

// read pays for a walk over values, and returns about their size as text. What
// a value holds twice counts twice.
func (e *Evaluation) read(values ...ref.Val) (size int) {
	for _, value := range values {
		switch v := value.(type) {
		case types.String, types.Bytes:
			size += length(v)
			e.Spend(length(v) / bytesReadPerUnit)
		case *types.Optional:
			if v.HasValue() {
				size += e.read(v.GetValue())
			}
		case traits.Mapper:
			e.Spend(sortCost * count(v))
			for key := range each(v) {
				size += e.read(key, v.Get(key)) + 2
			}
		case traits.Lister:
			e.Spend(count(v))
			for item := range each(v) {
				size += e.read(item) + 1
			}
		default:
			size += 4
		}
	}
	return size
}

// readCost pays for a walk over a value, and returns what that cost.
func (e *Evaluation) readCost(value ref.Val) int {
	before := e.spent
	e.read(value)
	return e.spent - before
}
