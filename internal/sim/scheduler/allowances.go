package scheduler

// Allowances remembers how many disruptions each budget allows, by the budget's index.
type Allowances struct {
	// known holds one more than that, or 0 if it must be counted.
	known []int
	count func(budget int) int
}

// NewAllowances asks count about a budget once, until it is told to forget.
func NewAllowances(budgets int, count func(budget int) int) *Allowances {
	return &Allowances{known: make([]int, budgets), count: count}
}

// Of is the budget's disruptionsAllowed.
func (a *Allowances) Of(budget int) int {
	if a.known[budget] == 0 {
		a.known[budget] = a.count(budget) + 1
	}
	return a.known[budget] - 1
}

// Forget must follow each change to a budget's pods.
func (a *Allowances) Forget(budget int) { a.known[budget] = 0 }
