package context

var setUpRules, deploy func(*server.Server)
