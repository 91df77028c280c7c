// Package metrics shows a host to its operators: Prometheus metrics, health, readiness and profiles.
//
// Serve [Handler] on an address of its own, or add [Collector] to a registry that you have.
// docs/reference/deployment.md lists the metrics. Everything here is safe to share.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
)

// Collector returns the metrics of a host and its matches, for a registry of your own. Handler has one ready.
func Collector(h *host.Host) prometheus.Collector { return collector{h} }

type collector struct{ host *host.Host }

// metric is a name, and how to read its values from some figures.
type metric[S any] struct {
	desc *prometheus.Desc
	kind prometheus.ValueType
	read func(s *S, put func(value float64, label ...string))
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("dunlin_"+name, help, labels, nil)
}

func plain[S any](desc *prometheus.Desc, kind prometheus.ValueType, value func(*S) float64) metric[S] {
	return metric[S]{desc, kind, func(s *S, put func(float64, ...string)) { put(value(s)) }}
}

func counts[S any](desc *prometheus.Desc, of func(*S) map[string]int64) metric[S] {
	return metric[S]{desc, counter, func(s *S, put func(float64, ...string)) {
		for label, n := range of(s) {
			put(float64(n), label)
		}
	}}
}

func perMatch(name, help string, kind prometheus.ValueType, value func(*server.Stats) float64) metric[server.Stats] {
	return plain(describe(name, help, "match"), kind, value)
}

const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

var ofHost = []metric[host.Stats]{
	plain(describe("connections", "Open connections."), gauge, func(s *host.Stats) float64 { return float64(s.Connections) }),
	plain(describe("stalled_matches", "Matches that have not ticked for 30 s."), gauge, func(s *host.Stats) float64 { return float64(s.Stalled) }),
	plain(describe("failed_matches_total", "Matches that ended with an error."), counter,
		func(s *host.Stats) float64 { return float64(s.FailedMatches) }),
	counts(describe("refusals_total", "Connections that reached no match.", "reason"),
		func(s *host.Stats) map[string]int64 { return s.Refusals }),
}

var ofMatch = []metric[server.Stats]{
	perMatch("entities", "Entities in the world.", gauge, func(s *server.Stats) float64 { return float64(s.Entities) }),
	perMatch("players", "Players, with those who may resume.", gauge, func(s *server.Stats) float64 { return float64(s.Players) }),
	perMatch("ticks_total", "Ticks that have run.", counter, func(s *server.Stats) float64 { return float64(s.Steps) }),
	perMatch("overruns_total", "Ticks that ended after the next was due.", counter, func(s *server.Stats) float64 { return float64(s.Overruns) }),
	perMatch("skipped_seconds_total", "Time given up, not caught up.", counter, func(s *server.Stats) float64 { return s.Skipped.Seconds() }),
	perMatch("shedding_level", "Detail left out to keep up, from 0 to 6.", gauge, func(s *server.Stats) float64 { return float64(s.Shedding) }),
	perMatch("omitted_entities", "Entities in view and not sent, over all players.", gauge, func(s *server.Stats) float64 { return float64(s.Omitted) }),
	perMatch("sent_bytes_total", "Payload sent.", counter, func(s *server.Stats) float64 { return float64(s.SentBytes) }),
	perMatch("repaired_bytes_total", "Payload sent again after a loss.", counter, func(s *server.Stats) float64 { return float64(s.RepairedBytes) }),
	perMatch("received_bytes_total", "Payload received.", counter, func(s *server.Stats) float64 { return float64(s.ReceivedBytes) }),
	perMatch("round_trip_mean_seconds", "The players' mean round trip.", gauge, func(s *server.Stats) float64 { return s.MeanRoundTrip.Seconds() }),
	perMatch("round_trip_worst_seconds", "The longest round trip.", gauge, func(s *server.Stats) float64 { return s.WorstRoundTrip.Seconds() }),
	perMatch("refused_commands_total", "Commands refused.", counter, func(s *server.Stats) float64 { return float64(s.RefusedCommands) }),
	perMatch("clamped_values_total", "Values published out of range.", counter, func(s *server.Stats) float64 { return float64(s.Clamped) }),
	counts(describe("sessions_ended_total", "Sessions that ended or were turned away.", "cause", "match"),
		func(s *server.Stats) map[string]int64 { return s.Ends }),
	{describe("tick_seconds_total", "Wall time in each stage of the tick.", "stage", "match"), counter,
		func(s *server.Stats, put func(float64, ...string)) {
			for _, stage := range s.Stages {
				put(stage.Total.Seconds(), stage.Name)
			}
		}},
}

func (c collector) Describe(to chan<- *prometheus.Desc) {
	for _, m := range ofHost {
		to <- m.desc
	}
	for _, m := range ofMatch {
		to <- m.desc
	}
}

func (c collector) Collect(to chan<- prometheus.Metric) {
	collect(to, ofHost, c.host.Stats())
	for _, m := range c.host.Matches() {
		collect(to, ofMatch, m.Stats(), m.Name())
	}
}

func collect[S any](to chan<- prometheus.Metric, metrics []metric[S], stats S, match ...string) {
	for _, m := range metrics {
		m.read(&stats, func(value float64, label ...string) {
			to <- prometheus.MustNewConstMetric(m.desc, m.kind, value, append(label, match...)...)
		})
	}
}
