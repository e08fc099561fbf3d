package devices

import "math"

// Unlimited is more pods than any node holds.
const Unlimited = math.MaxInt32

// MostPods is how many claims of a spec some stocks can serve at most, in any order. It goes by the selectors
// alone, so it may be too high, but never too low.
func (s *Spec) MostPods(stocks ...*Stock) int {
	most := Unlimited
	for _, request := range s.Requests {
		most = min(most, request.MostPods(stocks...))
	}
	return most
}

// MostPods is that of one request.
func (r Request) MostPods(stocks ...*Stock) (most int) {
	for _, option := range r {
		free := 0
		for _, stock := range stocks {
			count := stock.count(option)
			isReusable := count.hasShareable || option.onlyMonitors && count.all > 0
			if isReusable || stock.Layout == Unlisted {
				return Unlimited
			}
			free += count.free
		}
		if option.Count > 0 {
			most += free / option.Count
		} else if free > 0 {
			most++
		}
	}
	return most
}
