package track

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func twoTimes(first, second string) string {
	return fmt.Sprintf("time;id;x;y\n%s;a;0;0\n%s;a;1;1\n", first, second)
}

const noonUTC = "2024-05-01T12:00:00Z"

// spellings holds pairs of times, and the seconds between them.
var spellings = []struct {
	first, second string
	seconds       float64
}{
	{"2024-05-01T12:00", "2024-05-01T12:01", 60},
	{"2024-05-01T12", "2024-05-01T1301", 3660},
	{noonUTC, "20240501T120001Z", 1},
	{noonUTC, "20240501T140001.5+02:00", 1.5},
	{noonUTC, "2024-05-01 12:00:01 UTC", 1},
	{noonUTC, "2024-05-01 14:00:01 +0200", 1},
	{noonUTC, "2024-05-01 06:30:01-05:30", 1},
	{noonUTC, "2024-05-01 13:00:01,25+01", 1.25},
	{noonUTC, "2024-05-01t12:01z", 60},
	{noonUTC, "2024-05-01 15:00:01 UTC+3", 1},
	{noonUTC, "2024-05-01 14:00:01 +0200 CEST", 1},
	{noonUTC, "2024-05-01T14:00:01+02:00[Europe/Paris]", 1},
	{noonUTC, "Wed, 01 May 2024 12:00:01 GMT", 1},
	{noonUTC, "Wed May  1 08:00:01 EDT 2024", 1},
	{noonUTC, "Wed May 01 2024 14:00:01 GMT+0200 (Central European Summer Time)", 1},
	{noonUTC, "01/May/2024:14:00:01 +0200", 1},
	{noonUTC, "May 1st, 2024 at 5:00:01\u202fAM PDT", 1},
	{"2024-03-31 01:59:59 CET", "2024-03-31 03:00:00 CEST", 1},
	{"2024-03-10 01:59:59 CST", "2024-03-10 03:00:00 CDT", 1},
	{"2024-05-01 12:00:00 IST", "2024-05-01 12:00:01 IST", 1},
	{"2024/5/1 9:05", "2024.05.01 09:05:30", 30},
	{"2024-05-01_12-00-00", "2024-05-01 12.00.01", 1},
	{"2024年5月1日 12:00", "12:01 1 May 2024", 60},
	{"30-Apr-24 23:59:59", "01MAY2024:00:00:01", 2},
	{"4/30/2024 11:59:59 PM", "5/1/2024 12:00:00 AM", 1},
	{"4/30/24 11:59 a.m.", "4/30/24 12:00pm", 60},
	{"30.04.2024 23:59", "01.05.2024 00:00", 60},
	{"27/02/26 23:59", "28/02/26 00:00", 60},
	{"01/06/2018 00:00:00", "01/06/2018 00:00:07", 7},
	{"2024-04-30", "2024-05-01 00:00:01", 86401},
	{"2024-04-30T24:00:00", "2024-05-01T00:00:01", 1},
	{"2011-03-01 06:00:00.000", "2014-03-01 06:00:00.000", 1096 * 86400},
	{"20240430235959", "20240501000001", 2},
	{"202404302359", "202405010001", 120},
	{"9:59:59", "10:00:00.5", 1.5},
	{"23:59:59", "24:00:01", 2},
	{"11:59 AM", "12:01 PM", 120},
	{"1714564800", "1814564800", 1e8},
	{"1714564800000", "1714564800250", 0.25},
	{"1714564800000000", "1714564800250000", 0.25},
	{"1714564800000000000", "1714564800000000250", 250e-9},
	{"1714564800000", "1.714564801E12", 1},
}

func TestSpellingsOfTimes(t *testing.T) {
	for _, c := range spellings {
		rec, err := Read("f", strings.NewReader(twoTimes(c.first, c.second)), Options{})
		if err != nil || rec.Duration != c.seconds || rec.Tracks[0].Points[0].X != 0 {
			t.Errorf("%s to %s: got %v, %v; want %g s", c.first, c.second, rec, err, c.seconds)
		}
	}
}

func TestTimesThatAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"01/02/2024 08:00", "02/02/2024 08:00", `f:3: the order of day and month in "02/02/2024 08:00" is ambiguous, and no other row settles it; give --day-first or --month-first`},
		{"24/05/01 08:00", "24/05/02 08:00", "give --day-first or --year-first"},
		{"13/02/2024 08:00", "02/13/2024 08:00", `in another order than "13/02/2024 08:00" on line 2`},
		{noonUTC, "2024-05-01 12:00:01", "a date without a time zone, but"},
		{noonUTC, "2024-05-01 12:00:01 IST", "a date in the zone IST, but"},
		{noonUTC, "2024-02-30T12:00:00Z", "no number or date"},
		{noonUTC, "2024-05-01T12:61:00Z", "no number or date"},
		{noonUTC, "2024-05-01 13:00 PM UTC", "no number or date"},
		{noonUTC, "2024-05-01 12:00 +25:00", "no number or date"},
		{"2024/5/1 上午 1:00", "2024/5/1 下午 1:00", "no number or date"},
		{"12:30", "12:31", "hours and minutes, or minutes and seconds"},
		{"23:59:59", "00:00:01", "midnight may lie between"},
		{"0", "1714564800", "the limit of 30 years after line 2"},
	} {
		if _, err := Read("f", strings.NewReader(twoTimes(c[0], c[1])), Options{}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %s:\n got %v\nwant %s", c[0], c[1], err, c[2])
		}
	}
}

// TestDatesAreReadRightOrRefused leaves the order to the file, and names it if the file is refused.
func TestDatesAreReadRightOrRefused(t *testing.T) {
	layouts := map[DateOrder][]string{
		DayFirst:   {"02/01/2006 15:04:05", "2.1.2006 15:04:05", "02-01-06 15:04:05", "2 Jan 2006 3:04:05 PM"},
		MonthFirst: {"1/2/2006 3:04:05 PM", "01/02/06 15:04:05", "January 2, 2006 15:04:05 -0700", time.ANSIC},
		YearFirst:  {"06/01/02 15:04:05", time.RFC3339, "20060102T150405Z0700", "2006-01-02 15:04:05 -07"},
	}
	rapid.Check(t, func(t *rapid.T) {
		order := pick(t, "order", dateOrders...)
		layout := pick(t, "layout", layouts[order]...)
		zone := time.FixedZone("", 3600*rapid.IntRange(-11, 12).Draw(t, "zone"))
		start := time.Date(2001, 1, 1+rapid.IntRange(0, 11_000).Draw(t, "day"), 0, 0, 0, 0, zone)
		text := "time;id;x;y\n"
		var want []float64
		elapsed := 0
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			text += fmt.Sprintf("%s;a;%d;0\n", start.Add(time.Duration(elapsed)*time.Second).Format(layout), i)
			want = append(want, float64(elapsed))
			elapsed += pick(t, "gap", 1, 4321, 50_000, 300_000, 3_000_000)
		}
		rec, err := Read("f", strings.NewReader(text), Options{})
		if err != nil && strings.Contains(err.Error(), order.flag()) {
			rec, err = Read("f", strings.NewReader(text), Options{DateOrder: order})
		}
		if err != nil || fmt.Sprint(rec.Tracks[0].Times) != fmt.Sprint(want) {
			t.Fatalf("%s got %v, %v; want %v", text, rec, err, want)
		}
	})
}
