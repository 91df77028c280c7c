package context

var reports chan []struct {
	Bus  string
	Time time.Time
	At   geom.LonLat
}
