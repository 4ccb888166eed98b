// Package experiments holds the papers' figures and tables, each as a config to edit whose Run method
// returns the numbers. Trainings go through the run store, so running one again costs little.
package experiments
