package bubble_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
)

func TestABudgetBoundsEverySpan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.IntRange(100, 50_000).Draw(t, "rate")
		var budget bubble.Budget
		budget.SetRate(rate)
		// excess is the most by which any span that ends now has gone over the rate.
		excess := 0.0
		for range 100 {
			seconds := float64(rapid.IntRange(0, 2*tickRate).Draw(t, "ticks")) / tickRate
			budget.Earn(seconds)
			excess = max(0, excess-seconds*float64(rate))
			// A sender starts a packet while it has any credit.
			for n := rapid.IntRange(0, 100).Draw(t, "packets"); n > 0 && budget.Credit() > 0; n-- {
				budget.Spend(reliable.SegmentSize)
				excess += reliable.SegmentSize
			}
			if excess > float64(rate)/2+reliable.SegmentSize {
				t.Fatalf("a span is %g bytes over a rate of %d", excess, rate)
			}
		}
	})
}

func TestABudgetLetsItsRateThrough(t *testing.T) {
	var budget bubble.Budget
	budget.SetRate(2000)
	budget.Spend(budget.Credit())
	budget.Earn(0.25)
	equal(t, "credit", budget.Credit(), 500)
}

func TestAnAllowanceKeepsRoomFromEnters(t *testing.T) {
	var budget bubble.Budget
	equal(t, "without a rate", budget.Allow(5000, 100, 1000), bubble.Allowance{Updates: 5000, Reserve: 1024, Enters: 904, LastStates: 400})
	budget.SetRate(2000)
	budget.Earn(1)
	equal(t, "with one", budget.Allow(5000, 100, 1000), bubble.Allowance{Updates: 900, Reserve: 250, Enters: 400, LastStates: 400, Budget: 2000})
}
