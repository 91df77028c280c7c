package bench

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// Result is a run's settings, with the defaults filled in, and its figures. It is a plain value.
type Result struct {
	Config
	Figures
	Parts *Parts `json:"breakdown,omitempty"`
	// Notes says how the file was read.
	Notes []string `json:"-"`
}

// Figures are what a run measured. They are a plain value.
type Figures struct {
	Visible              float64 `json:"visible" about:"entities that a client may see in its view"`
	CPUPerTick           float64 `json:"cpu_ms_per_tick" about:"replication, summed over threads"`
	WorstTick            float64 `json:"worst_tick_ms" about:"the same, in the worst tick"`
	WallPerTick          float64 `json:"wall_ms_per_tick" about:"replication, by the clock"`
	WorstWholeTick       float64 `json:"worst_whole_tick_ms" about:"replication and the game together, in the worst tick"`
	SimPerTick           float64 `json:"sim_ms_per_tick" about:"the game's own simulation"`
	BytesPerEntitySecond float64 `json:"bytes_per_entity_s" about:"sent after the join, per visible entity"`
	MostBytesPerSecond   float64 `json:"most_bytes_per_client_s" about:"sent after the join, to the client that gets most"`
	JoinBytesPerEntity   float64 `json:"join_bytes_per_entity" about:"the join, handshake aside"`
	UnfinishedJoins      int     `json:"unfinished_joins" about:"clients whose first view did not arrive in time"`
	SentErrorMax         float64 `json:"sent_error_max_m" about:"published motion against the truth"`
	MissingShare         float64 `json:"missing_share" about:"visible entities that a client lacks"`
	ClientPerFrame       float64 `json:"client_ms_per_frame" about:"one client's decoding and update"`
	ErrorMean            float64 `json:"error_mean_m" about:"drawn position against the truth"`
	ErrorP99             float64 `json:"error_p99_m" about:"the same, 99th percentile"`
	ErrorP99Pixels       float64 `json:"error_p99_px,omitempty" about:"the same in pixels, on the worst screen, if views have a resolution"`
	RotationErrorMean    float64 `json:"rotation_error_mean_rad,omitempty" about:"drawn rotation against the truth, if entities rotate"`
	VelocityChangeRMS    float64 `json:"velocity_change_rms" about:"drawn velocity from frame to frame, m/s"`
	StalledShare         float64 `json:"stalled_share" about:"frames in which a moving entity is drawn still"`
	MovingShare          float64 `json:"moving_share,omitempty" about:"units that go faster than 0.5 m/s"`
	FightingShare        float64 `json:"fighting_share,omitempty" about:"units that have their foe in range"`
	TouchingShare        float64 `json:"touching_share,omitempty" about:"units within 1.2 times their summed radii of another"`
	DeathsPerSecond      float64 `json:"deaths_per_s,omitempty" about:"units that fall and are replaced"`
	WrongEntities        int     `json:"wrong_entities" about:"missing, stale or ghost once the world rests"`
	AllocsPerTick        float64 `json:"allocs_per_tick" about:"heap allocations in replication"`
	ServerBytesPerClient float64 `json:"server_bytes_per_client" about:"heap, without sockets"`
	ServerBytesPerEntity float64 `json:"server_bytes_per_entity" about:"heap, with the game's components"`
}

// Table returns the result as text for people to read.
func (r *Result) Table() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: entities %d, clients %d, seconds %g, seed %d, net %s, bands %t, budget %d, smoothing %s, workers %d\n\n",
		strings.TrimSpace(r.Scenario+" "+r.File), r.Entities, r.Clients, r.Seconds, r.Seed, r.Net, r.Bands, r.Budget, r.Smoothing, r.Workers)
	for field, value := range reflect.ValueOf(r.Figures).Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		if optional && value.IsZero() {
			continue
		}
		fmt.Fprintf(&b, "%-24s %10s  %s\n", name, fourDigits(value.Convert(reflect.TypeFor[float64]()).Float()), field.Tag.Get("about"))
	}
	return b.String() + r.Parts.table()
}

func fourDigits(v float64) string {
	if math.Abs(v) >= 1000 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}
