//go:build portable

package pretrained

import "embed"

var models embed.FS
