package track

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/internal/formats/textfile"
)

// DateOrder says what comes first in a date such as 01/02/24. Zero leaves that to the file.
type DateOrder int

// The orders of a date.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
	YearFirst
)

var dateOrders = []DateOrder{DayFirst, MonthFirst, YearFirst}

func (o DateOrder) flag() string {
	return [...]string{DayFirst: "--day-first", MonthFirst: "--month-first", YearFirst: "--year-first"}[o]
}

// readings holds a day's midnight in each order, or the zero time if that order makes no date of it.
type readings [YearFirst + 1]time.Time

var (
	dayWord = regexp.MustCompile(`\d+|\pL+`)
	// fillers are the words in a date that say nothing, weekdays aside.
	fillers = strings.Fields("T AT OF ST ND RD TH 年 月 日")
)

// parseDay reads a day, in upper case.
func parseDay(text string) readings {
	var numbers []string
	month := 0
	for _, word := range dayWord.FindAllString(text, -1) {
		switch {
		case textfile.CountDigits(word) > 0:
			numbers = append(numbers, word)
		case month == 0 && monthNamed(word) != 0:
			month = monthNamed(word)
		case !slices.Contains(fillers, word) && !isWeekday(word):
			return readings{}
		}
	}
	always := func(t time.Time) readings { return readings{DayFirst: t, MonthFirst: t, YearFirst: t} }
	switch {
	case month != 0 && len(numbers) == 2 && len(numbers[0]) == 4:
		return always(midnight(numbers[0], month, numbers[1]))
	case month != 0 && len(numbers) == 2:
		return always(midnight(numbers[1], month, numbers[0]))
	case month == 0 && len(numbers) == 1 && len(numbers[0]) == len("20240501"):
		return always(midnight(numbers[0][:4], digits(numbers[0][4:6]), numbers[0][6:]))
	case month != 0 || len(numbers) != 3:
		return readings{}
	case len(numbers[0]) == 4:
		return always(midnight(numbers[0], digits(numbers[1]), numbers[2]))
	}
	return readings{
		DayFirst:   midnight(numbers[2], digits(numbers[1]), numbers[0]),
		MonthFirst: midnight(numbers[2], digits(numbers[0]), numbers[1]),
		YearFirst:  midnight(numbers[0], digits(numbers[1]), numbers[2]),
	}
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToUpper(name), word)
}

func monthNamed(word string) int {
	for m := time.January; m <= time.December; m++ {
		if abbreviates(word, m.String()) {
			return int(m)
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(word, d.String()) {
			return true
		}
	}
	return false
}

// midnight returns the start of a day, or the zero time if there is no such day.
func midnight(yearText string, month int, dayText string) time.Time {
	year := digits(yearText)
	day := digits(dayText)
	switch {
	case len(yearText) == 2 && year < 69:
		year += 2000
	case len(yearText) == 2:
		year += 1900
	case len(yearText) != 4:
		return time.Time{}
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if t.Day() != day || int(t.Month()) != month {
		return time.Time{}
	}
	return t
}

// calendar gathers the days of a file, to settle their order at its end.
type calendar struct {
	days   []day
	byText map[string]int
}

type day struct {
	textfile.Sighting // the first cell with this day
	readings
}

// add returns the index of a day. The cell and the line are for messages.
func (c *calendar) add(text, cell string, line int) (int, error) {
	if i, ok := c.byText[text]; ok {
		return i, nil
	}
	d := day{textfile.Sighting{Text: cell, Line: line}, parseDay(text)}
	if d.readings == (readings{}) {
		return 0, notATime(cell, line)
	}
	for _, t := range d.readings {
		if !t.IsZero() && t.Sub(time.Unix(0, 0)).Abs() > maxNanos {
			return 0, textfile.ErrorAt(line, "t is %s, more than 285 years from 1970", textfile.Show(cell))
		}
	}
	c.byText[text] = len(c.days)
	c.days = append(c.days, d)
	return len(c.days) - 1, nil
}

// settle returns the order of the file's days: the given one, or else the one that they leave.
func (c *calendar) settle(given DateOrder) (DateOrder, error) {
	possible, err := c.possibleOrders(given)
	if err != nil {
		return 0, err
	}
	// Most dates with a short year also fit with the year first, but that turns their days into years.
	if len(possible) > 1 && slices.Contains(possible, YearFirst) {
		others := possible[:len(possible)-1]
		if slices.ContainsFunc(others, func(o DateOrder) bool { return c.span(o) <= c.span(YearFirst) }) {
			possible = others
		}
	}
	// The order does not matter as long as the days are equally far apart in each, as when there is only one.
	sinceFirst := func(d day, o DateOrder) time.Duration { return d.readings[o].Sub(c.days[0].readings[o]) }
	for _, d := range c.days {
		if slices.ContainsFunc(possible, func(o DateOrder) bool { return sinceFirst(d, o) != sinceFirst(d, possible[0]) }) {
			var flags []string
			for _, o := range possible {
				flags = append(flags, o.flag())
			}
			return 0, textfile.ErrorAt(d.Line, "the order of day and month in %s is ambiguous, and no other row settles it; give %s",
				textfile.Show(d.Text), strings.Join(flags, " or "))
		}
	}
	return possible[0], nil
}

// possibleOrders returns the orders in which every day exists.
func (c *calendar) possibleOrders(given DateOrder) ([]DateOrder, error) {
	possible := slices.Clone(dateOrders)
	if given != 0 {
		possible = []DateOrder{given}
	}
	var narrowedBy day
	for _, d := range c.days {
		before := len(possible)
		possible = slices.DeleteFunc(possible, func(o DateOrder) bool { return d.readings[o].IsZero() })
		switch {
		case len(possible) == 0 && given != 0:
			return nil, textfile.ErrorAt(d.Line, "%s is no date with %s", textfile.Show(d.Text), given.flag())
		case len(possible) == 0:
			return nil, textfile.ErrorAt(d.Line, "%s has its day and month in another order than %s on line %d; write all dates one way",
				textfile.Show(d.Text), textfile.Show(narrowedBy.Text), narrowedBy.Line)
		case len(possible) < before:
			narrowedBy = d
		}
	}
	return possible, nil
}

// span returns the time from the earliest day to the latest, in an order.
func (c *calendar) span(o DateOrder) time.Duration {
	byDate := func(a, b day) int { return a.readings[o].Compare(b.readings[o]) }
	earliest := slices.MinFunc(c.days, byDate)
	latest := slices.MaxFunc(c.days, byDate)
	return latest.readings[o].Sub(earliest.readings[o])
}
