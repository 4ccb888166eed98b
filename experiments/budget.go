package experiments

import (
	"fmt"
	"os"
	"strings"
)

// A Budget is the size at which a notebook or an experiment runs.
type Budget int

// The budgets.
const (
	Quick Budget = iota // Minutes on two cores: small enough to tweak, large enough to show the effect.
	Smoke               // Seconds. It only proves that the code runs, and its numbers mean nothing.
	Full                // The paper's sizes, for a GPU or a long wait.
)

// ParseBudget reads "smoke", "quick" or "full". The empty string is Quick.
func ParseBudget(name string) (Budget, error) {
	for _, b := range []Budget{Quick, Smoke, Full} {
		if name == "" || strings.EqualFold(name, b.String()) {
			return b, nil
		}
	}
	return Quick, fmt.Errorf("experiments: the budget is %q, want smoke, quick or full", name)
}

// EnvBudget returns the budget that the environment variable GOURSAT_BUDGET names.
func EnvBudget() (Budget, error) { return ParseBudget(os.Getenv("GOURSAT_BUDGET")) }

// String returns the budget's name.
func (b Budget) String() string { return [...]string{"smoke", "quick", "full"}[b.Choose(0, 1, 2)] }

// Choose returns the size that belongs to the budget.
func (b Budget) Choose(smoke, quick, full int) int {
	switch b {
	case Smoke:
		return smoke
	case Full:
		return full
	}
	return quick
}
