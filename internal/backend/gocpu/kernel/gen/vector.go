package main

import (
	"fmt"
	"math"
	"slices"
)

// This file hides what differs between the instruction sets. The mask of a row's last vector is in K1 or Y15.

func (w *writer) wide() bool { return w.lanes == 16 }

// v names a vector register.
func (w *writer) v(i int) string {
	if w.wide() {
		return fmt.Sprint("Z", i)
	}
	return fmt.Sprint("Y", i)
}

// at names the i-th vector from an address.
func (w *writer) at(i int, address string) string { return fmt.Sprint(4*w.lanes*i, address) }

// setMask selects the first CX lanes. It overwrites AX and BX.
func (w *writer) setMask() {
	if w.wide() {
		w.line("MOVL $1, AX; SHLL CX, AX; DECL AX; KMOVW AX, K1")
		return
	}
	w.line("LEAQ masks<>+32(SB), AX; MOVQ CX, BX; NEGQ BX; VMOVUPS (AX)(BX*4), Y15")
}

// load reads a vector. If masked, the other lanes are zero.
func (w *writer) load(from, to string, masked bool) {
	switch {
	case !masked:
		w.line("VMOVUPS %s, %s", from, to)
	case w.wide():
		w.line("VMOVUPS.Z %s, K1, %s", from, to)
	default:
		w.line("VMASKMOVPS %s, Y15, %s", from, to)
	}
}

func (w *writer) store(from, to string, masked bool) {
	switch {
	case !masked:
		w.line("VMOVUPS %s, %s", from, to)
	case w.wide():
		w.line("VMOVUPS %s, K1, %s", from, to)
	default:
		w.line("VMASKMOVPS %s, Y15, %s", from, to)
	}
}

// fillUnmasked copies the lanes outside the mask from other to x.
func (w *writer) fillUnmasked(x, other string) {
	if w.wide() {
		w.line("VBLENDMPS %s, %s, K1, %[1]s", x, other)
	} else {
		w.line("VBLENDVPS Y15, %s, %s, %[1]s", x, other)
	}
}

// extreme sets x to the VMAXPS or VMINPS of x and y, or to NaN if either is.
func (w *writer) extreme(instruction, x, y string) {
	if w.wide() {
		w.line("VCMPPS $7, %[2]s, %[2]s, K2; %[1]s %[3]s, %[2]s, K2, %[2]s", instruction, x, y)
	} else {
		w.line("VCMPPS $3, %[2]s, %[2]s, Y14; %[1]s %[3]s, %[2]s, %[2]s; VORPS Y14, %[2]s, %[2]s", instruction, x, y)
	}
}

// bits puts a word in every lane of a register, and returns the register.
func (w *writer) bits(word uint32, to string) string {
	if !slices.Contains(w.constants, word) {
		w.constants = append(w.constants, word)
	}
	w.line("VBROADCASTSS constants<>+%d(SB), %s", 4*slices.Index(w.constants, word), to)
	return to
}

// constant returns a register that holds c until the next call.
func (w *writer) constant(c float32) string { return w.bits(math.Float32bits(c), w.v(13)) }
