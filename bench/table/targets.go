package main

import "slices"

// A target is a figure, and the most that it may be.
type target struct {
	name       string
	got, limit float64
	// against says where the limit comes from.
	against string
}

func targets(rows []row) []target {
	of := func(run string) *row { return &rows[slices.IndexFunc(rows, func(r row) bool { return r.run == run })] }
	p := of(fastestPeer).CPUPerTick
	bytes := func(run string, limit float64) target {
		return target{name(run) + ", B per entity and s", of(run).BytesPerEntitySecond, limit, ""}
	}
	all := []target{
		{name(crowd) + ", CPU, ms", of(crowd).CPUPerTick, p / 9, "P/9"},
		{name(clients) + ", CPU, ms", of(clients).CPUPerTick, p / 3, "P/3"},
		bytes(crowd, 1.5), bytes(football, 4.5), bytes(corridor, 3), bytes(horde, 5),
		{name(fleet) + ", CPU and game, ms", of(fleet).whole(), of(release+fleet).whole() / 4, "R/4"},
		{name(fleet) + ", B per ship", of(fleet).ServerBytesPerEntity, 1500, ""},
		{name(city) + ", CPU and game, ms", of(city).whole(), of(release+city).whole() / 2, "R/2"},
		{"`bench/soak`, % of a core", 100 * of(soak).unshedShare(), 100 * max(0.6*of(release+soak).CoreShare, 1.2*of(soak).Floor.CoreShare), "0.6 R or 1.2 floors"},
		{"`bench/idle`, % of a core", 100 * of(idle).CoreShare, 10 * of(release+idle).CoreShare, "R/10"},
		{name(crowd) + ", join, B", of(crowd).JoinBytesPerEntity, 12, ""},
		{name(crowd) + ", a client's frame, ms", of(crowd).ClientPerFrame, 1.2 * of(release+crowd).ClientPerFrame, "1.2 R"},
		{name(crowd+withBands) + ", B per entity and s", of(crowd + withBands).BytesPerEntitySecond, of(crowd).BytesPerEntitySecond, "no bands"},
		{"Ten times the entities, CPU, ms", of(entities).CPUPerTick, 12 * of(crowd).CPUPerTick, "12 crowds"},
		{"Ten times the clients, CPU, ms", of(clients).CPUPerTick, 12 * of(crowd).CPUPerTick, "12 crowds"},
	}
	for _, run := range []string{crowd + badLink, football + badLink, corridor + badLink, horde + badLink} {
		now, then := of(run), of(release+run)
		all = append(all,
			target{name(run) + ", mean error, cm", 100 * now.ErrorMean, 100 * then.ErrorMean, "R"},
			target{name(run) + ", p99, cm", 100 * now.ErrorP99, 100 * then.ErrorP99, "R"},
			target{name(run) + ", change of velocity, m/s", now.VelocityChangeRMS, then.VelocityChangeRMS, "R"})
	}
	return all
}

// whole is the time of replication and of the game, so that no work can hide in the latter.
func (r *row) whole() float64 { return r.CPUPerTick + r.SimPerTick }

// unshedShare is 0 for a run that shed detail, since that has done less work.
func (r *row) unshedShare() float64 {
	if r.MostShedding > 0 {
		return 0
	}
	return r.CoreShare
}

func (t target) verdict() string {
	if t.got > 0 && t.got <= t.limit {
		return "met"
	}
	return "**not met**"
}

func targetTable(rows []row) string {
	text := "| Target | Measured | At most | Which is | |\n|---|--:|--:|---|---|\n"
	for _, t := range targets(rows) {
		text += line(t.name, number(t.got), number(t.limit), t.against, t.verdict())
	}
	return text
}
