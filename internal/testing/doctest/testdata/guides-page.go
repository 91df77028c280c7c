package context

type Welcome struct{ Goal string }
