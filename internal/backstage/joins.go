package backstage

// WatchJoins takes a *server.Server and a func(*server.Player), which is shown each new player before the game is.
// Unlike a function given to OnJoin, it does not earn a player whom the game refuses a call of OnLeave.
var WatchJoins func(server, f any)
