// Package shooting cuts a trajectory into overlapping windows and joins them again.
//
// A long trajectory is hard to fit from one initial state. Multiple shooting gives each short window
// a state of its own, so that all windows are solved at once, and asks neighbours to agree.
//
// Window b starts at frame b × (Window − Overlap). The last window runs past the final frame where it
// must, so no frame is dropped and all windows are alike. The package knows no particular model.
package shooting
