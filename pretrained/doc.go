// Package pretrained holds the models that ship with Goursat. `goursat train NAME` makes each from
// nothing, and docs/models.md has their cards.
package pretrained
