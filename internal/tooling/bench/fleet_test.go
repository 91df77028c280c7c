package bench

import (
	"strings"
	"testing"
)

func TestFleet(t *testing.T) {
	// It is small enough for groups to arrive, and be ordered again.
	rows := strings.Repeat(strings.Repeat(".", 40)+"\n", 8) + strings.Repeat("........@@@@@@........@@@@@@@...........\n", 4)
	level := writeRecording(t, "type octile\nheight 24\nwidth 40\nmap\n"+rows+rows)
	config := Config{Scenario: "fleet", Map: level, Entities: 120, Seconds: 70, Workers: 1}
	run := func(change func(c *Config)) Figures {
		c := config
		change(&c)
		f := measure(t, c)
		expect(t, "visible", f.Visible, 120, 120)
		expect(t, "wrong", float64(f.WrongEntities), 0, 0)
		expect(t, "mean error", f.ErrorMean, 0.001, 0.08)
		return f
	}
	routes, without := run(func(*Config) {}), run(func(c *Config) { c.NoRoutes = true })
	expect(t, "bytes", routes.BytesPerEntitySecond, 0.1, min(4, without.BytesPerEntitySecond))
	apart := run(func(c *Config) { c.Avoid, c.Net = true, "bad" })
	expect(t, "bytes with separation", apart.BytesPerEntitySecond, routes.BytesPerEntitySecond, 12)

	if err := (Config{Scenario: "crowd", Avoid: true}).Check(); err == nil {
		t.Error("crowd takes --avoid")
	}
	config.Map = writeRecording(t, "type octile\nheight 1\nwidth 1\nmap\n@\n")
	if _, err := Run(t.Context(), config); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("a level without ground gives %v", err)
	}
}

func TestHorde(t *testing.T) {
	f := measure(t, Config{Scenario: "horde", Entities: 500, Seconds: 3, Net: "bad", Workers: 1})
	expect(t, "visible", f.Visible, 400, 504)
	expect(t, "bytes", f.BytesPerEntitySecond, 1, 40)
	expect(t, "wrong", float64(f.WrongEntities), 0, 0)
}
