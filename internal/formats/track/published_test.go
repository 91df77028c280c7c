package track

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
)

// outline gives each track's id, its times, and the whole metres from each row to the next.
func outline(rec *Recording) string {
	var tracks []string
	for _, track := range rec.Tracks {
		var steps []float64
		for i, p := range track.Points[1:] {
			steps = append(steps, math.Round(p.Sub(track.Points[i]).Len()))
		}
		tracks = append(tracks, fmt.Sprintf("%s %.6g %v", track.ID, track.Times, steps))
	}
	return strings.Join(tracks, "; ")
}

type reading struct {
	text    string
	options Options
	want    string
}

// published holds made-up rows under the kinds of header that public files have. A thousandth of a degree north is 111 m.
var published = map[string]reading{
	"vans": {
		"row,van,gps_time,Longitude,Latitude,depot\n" +
			"1,V7,27/02/2026 08:15,-1.5,53.801,N\n2,V7,27/02/2026 08:15,-1.5,53.802,N\n3,V9,27/02/2026 08:15,-1.6,53.801,S\n" +
			"4,V7,27/02/2026 08:16,-1.5,53.803,N\n5,V9,27/02/2026 08:16,,,S\n6,V9,27/02/2026 08:17,-1.6,53.803,S\n",
		Options{}, "V7 [0 30 60] [111 111]; V9 [0 120] [223]"},
	"American AIS": {
		"MMSI,BaseDateTime,LAT,LON,SOG,VesselName,IMO,CallSign,VesselType\n" +
			"7,2023-01-01T00:01:00,30.001,-90,1,A,IMO1,W,70\n7,2023-01-01T00:00:00,30,-90,1,A,IMO1,W,70\n7,2023-01-01T00:02:00,30,181,1,A,,,\n",
		Options{}, "7 [0 60] [111]"},
	"Danish AIS": {
		"# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Callsign,Name,Ship type,ETA,A\n" +
			"01/06/2018 00:00:00,Class A,8,91.000000,0.000000,,,,,\n01/06/2018 00:00:00,Class A,7,55,12,X,Y,Z,,\n" +
			"01/06/2018 00:00:00,Class A,7,55,12,X,Y,Z,,\n01/06/2018 00:00:09,Class A,7,55.001,12,X,Y,Z,,\n",
		Options{}, "7 [0 9] [111]"},
	"Movebank": {
		"event-id,visible,timestamp,location-long,location-lat,eobs:start-timestamp,individual-taxon-canonical-name,tag-local-identifier,individual-local-identifier,study-name\n" +
			"1,true,2013-07-12 04:00:00.000,13,57,,Grus,86,Ada,S\n2,true,2013-07-12 05:00:00.000,NA,NA,,Grus,86,Ada,S\n3,true,2014-07-12 04:00:00.000,13,57.001,,Grus,87,Ada,S\n",
		Options{}, "Ada [0 3.1536e+07] [111]"},
	"OpenSky": {
		"time,icao24,lat,lon,velocity,track,callsign,baroaltitude,lastposupdate\n" +
			"1656331200,4d22ec,51,7,194,135.6,CX ,5753,1656331198.9\n1656331210,4d22ec,51.001,7,194,135.7,CX ,,\n",
		Options{}, "4d22ec [0 10] [111]"},
	"buses from a database": {
		"id,vehicle_id,trip_id,route_id,last_timestamp,latitude,longitude,route_long_name\n" +
			"1,47,10,14,1700000000000,53,-3,A\n2,47,10,14,1700000005000,0,0,A\n3,47,11,14,1700000009500,53.001,-3,A\n",
		Options{}, "47 [0 9.5] [111]"},
	"a snapshot of a feed": {
		"vehicle_id,route_id,timestamp,lat,lon\n1,14,1700000000,53,-3\n2,14,1700000004,53,-3\n", Options{}, "1 [0] []; 2 [4] []"},
	"NGSIM": {
		"Vehicle_ID,Frame_ID,Total_Frames,Global_Time,Local_X,Local_Y,Global_X,Global_Y,Lane_ID,Time_Headway\n" +
			"2,13,437,1118846980200,0,0,9,9,2,0\n2,14,437,1118846980300,0,100,9,9,2,0\n",
		Options{X: "Local_X (ft)", Y: "local y (ft)"}, "2 [0 0.1] [30]"},
	"inD": {
		"recordingId,trackId,frame,trackLifetime,xCenter,yCenter,xVelocity,lonVelocity,latVelocity\n0,5,100,0,0,0,1,1,1\n0,5,101,1,3,4,1,1,1\n",
		Options{FPS: 25}, "5 [0 0.04] [5]"},
	"frames beside a coarse time": {"time,frame,id,x,y\n0,0,a,0,0\n0,1,a,3,4\n", Options{FPS: 10}, "a [0 0.1] [5]"},
	"frames named t":              {"t,id,x,y\n3,a,0,0\n3,a,3,4\n5,a,6,8\n", Options{FPS: 10}, "a [0 0.05 0.2] [5 5]"},
	"pedestrians":                 {"# framerate: 16 fps\n# PersID Frame X/cm Y/cm Z/cm\n1 8 0 0 170\n1 9 300 400 170\n", Options{FPS: 16}, "1 [0 0.0625] [5]"},
	"pedestrians without a header": {
		"780.0\t1.0\t0\t0\n790.0\t1.0\t3\t4\n", Options{FPS: 25, Time: "1", ID: "2"}, "1.0 [0 0.4] [5]"},
	"taxis without a header": {
		"9,2008-02-02 15:36:08,0,116.5,39.9,on\n9,2008-02-02 15:46:08,0,116.5,39.901,on\n",
		Options{ID: "1", Time: "2", X: "4 (deg)", Y: "5 (deg)"}, "9 [0 600] [111]"},
	"date and time apart": {
		"Date,Time,Collar ID,Lat,Long\n30/04/2024,11:59 PM,c,10,10\n01/05/2024,12:01 AM,c,10.001,10\n", Options{}, "c [0 120] [111]"},
	"packed date and time": {
		"start_date,GPSDate,GPSTime,bus,x,y\n1,20240430,235959,c,0,0\n1,20240501,000001,c,3,4\n", Options{}, "c [0 2] [5]"},
	"other languages": {
		"Tag;Uhr;Kennung;Breite;Länge\n01.02.2024;08:00;k;50,0;8,5\n02.02.2024;08:00;k;50,0010;8,5\n",
		Options{Time: "Tag+Uhr", ID: "kennung", X: "Länge (deg)", Y: "4 (deg)", DateOrder: DayFirst}, "k [0 86400] [111]"},
	"a row of units": {
		"drifter_id,time,latitude,longitude\n,UTC,degrees_north,degrees_east\nd,2024-05-01T00:00Z,1,200\nd,2024-05-01T06:00Z,1.001,200\n",
		Options{}, "d [0 21600] [111]"},
	"remarks in names": {
		"Date/Time,Device,Latitude (WGS84),Longitude (°E),Altitude (ft)\n2024-05-01 12:00,d,0.0005°S,9°W,0\n2024-05-01 12:01,d,0.0005 N,-9,100\n",
		Options{}, "d [0 60] [115]"},
	"one track":                {"recorded_at,gps_lat,gps_lon\n2024-05-01,1,1\n2024-05-02,1.001,1\n", Options{ID: "none"}, "1 [0 86400] [111]"},
	"a spreadsheet's days":     {"datetime,id,x,y\n45413.5,a,0,0\n45413.75,a,3,4\n", Options{Time: "datetime (days)"}, "a [0 21600] [5]"},
	"across the date line":     {"t,id,lon,lat\n0,a,179.9995,0\n1,a,-179.9995,0\n2,a,181,0\n", Options{}, "a [0 1 2] [111 111264]"},
	"truly at 0, 0":            {"t,id,lon,lat\n0,a,0,0\n1,a,0,0.001\n", Options{}, "a [0 1] [111]"},
	"metres beside degrees":    {"t,id,x,y,lon,lat\n0,a,0,0,9,9\n1,a,3,4,9,9.001\n", Options{}, "a [0 1] [5]"},
	"degrees chosen":           {"t,id,x,y,lon,lat\n0,a,0,0,99,9\n1,a,3,4,99,9.001\n", Options{X: "lon", Y: "lat"}, "a [0 1] [111]"},
	"degrees chosen crosswise": {"t,id,lon,lat\n0,a,99,9\n1,a,99,9.001\n", Options{X: "lat", Y: "lon"}, "a [0 1] [111]"},
	"a longer name for z":      {"t,id,acc_x,acc_z,local_x,local_y,local_z\n0,a,7,7,0,0,0\n1,a,7,7,3,0,4\n", Options{}, "a [0 1] [5]"},
	"missing heights":          {"t,id,x,y,z\n0,a,0,0,\n1,a,0,0,10\n2,a,0,0,NaN\n4,a,0,0,40\n", Options{}, "a [0 1 2 4] [0 10 20]"},
	"no heights":               {"t,id,x,y,altitude\n0,a,0,0,ground\n1,a,3,4,900\n", Options{Z: "none"}, "a [0 1] [5]"},
	"gaps":                     {head + "0,a,,\n1,a,0,0\n2,a,null,1\n,,NaN,NaN\n3,b,\\N,\\N\n4,a,3,4\n", Options{}, "a [0 3] [5]"},
	"a shared second":          {head + "0,a,0,0\n0,a,1,0\n0,a,0,0\n0,a,3,0\n0,a,6,0\n9,a,10,0\n", Options{}, "a [0 0.25 0.5 0.75 9] [1 2 3 4]"},
	"a shared tenth":           {head + "0.1,a,0,0\n0.1,a,1,0\n0.2,b,0,0\n", Options{}, "a [0 0.05] [1]; b [0.1] []"},
	"newest first":             {head + "2,a,10,0\n1,a,6,0\n1,a,3,0\n0,a,1,0\n0,a,0,0\n", Options{}, "a [0 0.5 1 1.5 2] [1 2 3 4]"},
	"ids that differ in case":  {head + "0,a,0,0\n0,A,0,0\n1,a,0,0\n1,A,0,0\n2,b,0,0\n3,B,0,0\n", Options{}, "a [0 1] [0]; A [0 1] [0]; b [2] []; B [3] []"},
	"ids that are vouched for": {head + "0,a,0,0\n1,A,0,0\n2,Total,0,0\n", Options{ID: "id"}, "a [0] []; A [1] []; Total [2] []"},
	"seconds since midnight":   {head + "45413.04,a,0,0\n45413.080000,a,3,4\n", Options{}, "a [0 0.04] [5]"},
	"lined up with tabs":       {"id\t\tt\t\tx\t\ty\t\tvan\n1\t0\t0\t0\tv\n2\t1\t3\t4\tv\n", Options{}, "v [0 1] [5]"},
	"a named encoding":         {head + "0,\xc8\xe2\xe0\xed,0,0\n", Options{Encoding: "windows-1251"}, "Иван [0] []"},
}

func TestPublishedForms(t *testing.T) {
	for name, c := range published {
		rec, err := Read("f", strings.NewReader(c.text), c.options)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		checkSound(t, rec)
		if got := outline(rec); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// doubts holds files that cannot be read without a guess, and a part of their error.
var doubts = []reading{
	{published["NGSIM"].text, Options{}, `the columns "Local_X" and "Global_X" both mean x; choose one with --x and --y; the columns are "Vehicle_ID", "Frame_ID"`},
	{published["inD"].text, Options{}, "--fps"},
	{published["one track"].text, Options{}, `found no column for id; choose with --id`},
	{published["other languages"].text, Options{}, `--time, --id, --x, --y (--id none makes all rows one entity); the columns are "Tag", "Uhr", "Kennung", "Breite", "Länge"`},
	{published["pedestrians without a header"].text, Options{FPS: 25}, "--time 1 --id 2"},
	{published["a spreadsheet's days"].text, Options{}, `--time "datetime (days)"`},
	{published["no heights"].text, Options{}, "--z none"},
	{published["vans"].text, Options{ID: "lorry"}, `there is no column "lorry", which --id names; the columns are "row", "van"`},
	{published["vans"].text, Options{Z: "7"}, `there is no column "7", which --z names`},
	{published["vans"].text, Options{X: "row"}, `column "Latitude" is in degrees, but "row" is not`},
	{published["vans"].text, Options{X: "row", Y: "row"}, `cannot be both x and y`},
	{published["vans"].text, Options{FPS: 25}, "--fps is for frame numbers"},
	{published["vans"].text, Options{DateOrder: MonthFirst}, "is no date with --month-first"},
	{"9,2008-02-02 15:36:08,116.5,39.9\n", Options{}, "which column is the time"},
	{"gps_time,last_timestamp,id,x,y\n0,0,a,1,2\n", Options{}, `"gps_time" and "last_timestamp" both mean t; choose one with --time`},
	{"t,route_id,stop_id,x,y\n0,0,a,1,2\n", Options{}, "choose one with --id"},
	{"hour,min,sec,id,x,y\n0,0,0,a,1,2\n", Options{}, "the second within a minute"},
	{"start_date,end_date,time,id,x,y\n2024-05-01,2024-05-02,12:00,a,1,2\n", Options{}, `--time "start_date+time"`},
	{"t,id,lon,lat\n0,a,40,116\n", Options{}, `f:2: the latitude is "116", beyond ±90 degrees`},
	{"t,id,lon,lat\n0,a,4000,16\n", Options{}, `--x "lon (m)" --y "lat (m)"`},
	{"t,id,lon (rad),lat (rad)\n0,a,1,1\n", Options{}, `the unit "rad"`},
	{head + "45413.5,a,0,0\n45413.50069,a,3,4\n", Options{}, `f:3: t is "45413.50069", which may be seconds or a spreadsheet's days`},
	{head + "0,ANNA,0,0\n0,anna,1,0\n1,anna,2,0\n", Options{}, `f:3: the id "anna" may or may not be "ANNA" of line 2; spell each id one way, or keep them apart with --id "id"`},
	{plain + "1,a.,0,0\n", Options{}, "may or may not"},
	{plain + "1,ａ,0,0\n", Options{}, "may or may not"},
	{plain + "0.5,Total,4.5,2\n", Options{}, `f:4: "Total" looks like a row of totals`},
	{"date,time,id,x,y\n2024-05-01,1800,a,1,2\n2024-05-02,600,a,1,2\n", Options{}, `f:3: t begins anew where "date" changes`},
	{"date,time,id,x,y\n2024-05-01,1800,a,1,2\n", Options{Time: "date+time"}, "must be a time of day"},
	{"t,id,x,y\n0,a,,\n", Options{}, "no row has a position"},
}

func TestDoubtsNameTheirFlag(t *testing.T) {
	for _, c := range doubts {
		if _, err := Read("f", strings.NewReader(c.text), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestNotes(t *testing.T) {
	for text, want := range map[string]string{
		plain:        "",
		plain + rows: "2 rows repeat others, and are left out",
		published["vans"].text: `t is "gps_time", id is "van", x is "Longitude", y is "Latitude"
degrees are projected to metres east and north of longitude -1.54, latitude 53.802; distances are true to 0.5%
2 rows share a time stamp with another of their id, and are spread over its 1m0s in file order
1 row has no position, and is a gap`,
		published["gaps"].text: "4 rows have no position, and are gaps",
		"t,id,lon,lat\n0,a,20,-30\n1,a,20,30\n": `t is "t", id is "id", x is "lon", y is "lat"
degrees are projected to metres east and north of longitude 20, latitude 0; rows lie up to 3317 km from there, where distances may be wrong by 5.5%; within 800 km they are true to 0.5%`,
		head + "0,a,116.391,39.9\n60,a,116.395,39.9\n": `x and y are read as metres, but hardly change; if they are longitude and latitude, give --x "x (deg)" --y "y (deg)"`,
	} {
		if got := strings.Join(mustRead(t, text).Notes, "\n"); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestEastIsXAndNorthIsY(t *testing.T) {
	points := mustRead(t, "t,id,lat,lon\n0,a,60,10\n1,a,60.001,10.001\n").Tracks[0].Points
	if way := points[1].Sub(points[0]); way.Sub(geom.V(55.8, 111.4)).Len() > 0.1 {
		t.Errorf("the way is %v", way)
	}
}

func TestAClockThatIsCoarserThanItsDigits(t *testing.T) {
	text := head
	for i := range 60 {
		text += fmt.Sprintf("%d,a,%d,0\n", i/5*5, i)
	}
	track := mustRead(t, text).Tracks[0]
	for i := range 60 {
		if track.Times[i] != float64(i) {
			t.Fatalf("the times are %v", track.Times)
		}
	}
}

func TestAStrayRowDoesNotShrinkThePicture(t *testing.T) {
	text := head
	for i := range 1000 {
		text += fmt.Sprintf("%d,a,%d,%d\n", i, i, i)
	}
	if low, high := mustRead(t, text).Frame(); low != geom.XY(0, 0) || high != geom.XY(999, 999) {
		t.Errorf("without strays, the frame is %v to %v", low, high)
	}
	if low, high := mustRead(t, text+"0,b,5e6,0\n").Frame(); low.Len() > 20 || high.Dist(geom.XY(999, 999)) > 20 {
		t.Errorf("with a stray, the frame is %v to %v", low, high)
	}
}
