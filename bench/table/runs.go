package main

const (
	// data stands for DUNLIN_DATA in a run.
	data = "DATA"
	// peer starts the runs that are not Dunlin's, and release those of the first release.
	peer    = "colyseus"
	release = "release "
	// fastestPeer is the run whose CPU time is the unit P: Colyseus with dead reckoning.
	fastestPeer = peer + " --setup reckoning"
)

// These are the runs that targets name.
const (
	crowd     = "crowd"
	clients   = "crowd --clients 1000"
	entities  = "crowd --entities 1000000"
	football  = "tracks DATA/tracks/metrica_football.csv"
	corridor  = "tracks DATA/tracks/juelich_corridor.csv"
	fleet     = "fleet --map DATA/maps/BigGameHunters.map"
	horde     = "horde"
	city      = "city --seconds 3"
	soak      = "soak -for 30s"
	idle      = "idle -for 15s"
	badLink   = " --net bad"
	withBands = " --bands"
)

// runs are arguments to dunlin bench, which gets one worker unless they say otherwise, or else one of the programs in bench.
// Those whose times are compared follow each other, since a machine's speed drifts.
var runs = []string{
	release + crowd,
	crowd,
	fastestPeer,
	clients,
	entities,
	peer + " --setup encoders",
	peer + " --setup views --seconds 3",
	crowd + " --patched",
	crowd + withBands,
	release + crowd + badLink,
	crowd + badLink,
	crowd + badLink + withBands,
	crowd + badLink + withBands + " --budget 1200",
	"hotspot",
	entities + " --clients 1000 --seconds 5",
	entities + " --clients 1000 --seconds 5 --workers 2",
	football,
	release + football + badLink,
	football + badLink,
	football + " --net tcp",
	corridor,
	release + corridor + badLink,
	corridor + badLink,
	release + fleet,
	fleet,
	fleet + " --no-routes",
	fleet + " --avoid",
	"battle",
	"battle --map DATA/maps/BigGameHunters.map",
	horde,
	release + horde + badLink,
	horde + badLink,
	"rocks",
	release + city,
	city,
	release + idle,
	idle,
	release + soak,
	soak,
}
