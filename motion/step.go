package motion

// Step moves a hero on by one input, which lasts dt seconds. S is a component with all
// else that the motion depends on, such as a velocity, and I is the schema's input.
//
// The server runs it once for each input, and the owner's client as often as it needs to. So
// it must change nothing but its arguments, and read nothing else that the two do not share.
type Step[S, I any] func(at *Position, facing *Heading, state *S, input I, dt float64)
