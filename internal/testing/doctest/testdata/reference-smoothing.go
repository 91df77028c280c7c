package context

var (
	run        uint16
	animation  motion.Animation
	now, delta float64
)
