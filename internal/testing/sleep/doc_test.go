// Package sleep_test checks that nobody can tell a match that sleeps from one that takes every step.
package sleep_test
