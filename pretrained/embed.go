//go:build !portable

package pretrained

import "embed"

//go:embed models
var models embed.FS
