package save

// Replace is the atomic write, for contents that fail.
var Replace = replace
