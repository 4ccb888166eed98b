// Package encoder lends a masked autoencoder's encoder to other networks, and keeps its graph out of
// the public API. Package mae sets the functions here when it is imported.
package encoder
