// Package muster decides whether a sailing's manifest may be lodged.
package muster

import "errors"

// Count is what the scanners and the bridge have reported for one sailing.
type Count struct {
	Adults, Children, Infants int
	Crew                      int
	// HeadCount is the mate's own tally of passengers at the ramp.
	HeadCount int
	// Unsynced is the number of scanners that still hold scans.
	Unsynced int
}

var (
	ErrUnsynced = errors.New("a scanner has not been synced")
	ErrOverfull = errors.New("more passengers than the certificate allows")
	ErrRecount  = errors.New("the head count differs from the scans")
)

// A tally at a busy ramp is seldom perfect, but on a small load it should be.
func tolerance(passengers int) int {
	if passengers < 100 {
		return 0
	}
	return 2
}

// Check returns the first reason why the ship may not leave, or nil.
func Check(c Count, certificate int) error {
	if c.Unsynced > 0 {
		return ErrUnsynced
	}
	passengers := c.Adults + c.Children + c.Infants
	if max(passengers, c.HeadCount) > certificate {
		return ErrOverfull
	}
	gap := c.HeadCount - passengers
	if max(gap, -gap) > tolerance(passengers) {
		return ErrRecount
	}
	return nil
}

// Souls is the figure given to the coastguard. In doubt, they search for more.
func Souls(c Count) int {
	return max(c.Adults+c.Children+c.Infants, c.HeadCount) + c.Crew
}
