package context

var setUpGame, stopTheWorld func(*server.Server)
