package transport

// Notifier is a Conn or a Listener that can wake a loop which has stopped polling it. A match can sleep
// only while all of its connections and listeners are notifiers.
//
// A wrapper that holds nothing back may pass the call on with [Notify]. A type that embeds a *ws.Listener inherits
// the method. If that type also has connections of its own, it must override the method, or those connections
// wait for up to 2.5 s.
type Notifier interface {
	// Notify has wake called once, as soon as Receive or Accept has something to return, an error included.
	// That may be at once. wake runs on any goroutine, and must neither block nor use the notifier.
	// A later call replaces an earlier one. The result is false if wake will never be called.
	Notify(wake func()) bool
}

// Notify calls that method of a Conn or a Listener. It returns false for one that is no Notifier.
func Notify(source any, wake func()) bool {
	n, ok := source.(Notifier)
	return ok && n.Notify(wake)
}
