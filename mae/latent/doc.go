// Package latent explores a set of vectors, such as an encoder's embeddings or the raw values of
// fields.
//
// [PCA] and [TSNE] give each vector a point to draw, and figure.Scatter draws the points. [Accuracy]
// and [R2] put a number beside the picture: how well each vector's nearest neighbours predict its
// class, or a value such as a coefficient. Score the vectors themselves, since the picture distorts
// their distances. [Nearest] finds the vectors that are closest to another one.
//
// # Conventions
//
// vectors[i] is sample i. All have the same length, and entries within ±10¹⁰⁰. Distances are
// Euclidean, so entries that vary most count most; [Standardize] makes all count alike. No function
// changes its input, and each gives the same result every time.
//
// # Limits
//
// Accuracy and R2 compare all pairs of up to 10,000 vectors, and TSNE of up to 5,000. PCA needs
// either the number of vectors or their length to be 10,000 at most. Time grows with the square of
// that number.
package latent
