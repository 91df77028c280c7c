package context

var secret, key []byte
