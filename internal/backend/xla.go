//go:build cgo

package backend

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/go-xla/pkg/pjrt"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/xla"

	"github.com/goursat-lab/goursat/internal/backend/xlacache"
)

const haveXLA = true

var (
	opening sync.Mutex // Opening edits the environment and go-xla's table of plugins.
	caching sync.Once
)

// openXLA takes a plugin's name or path, then GoMLX's options, separated by commas.
func openXLA(config string) (backends.Backend, error) {
	opening.Lock()
	defer opening.Unlock()
	xla.EnableAutoInstall(false)
	parts := strings.Split(config, ",")
	var client pjrt.NamedValuesMap
	if isCUDA(parts[0]) {
		if parts[0] == "cuda" {
			if parts[0] = thisMachine().cudaPlugin(); parts[0] == "" {
				return nil, errors.New("there is no CUDA plugin (`goursat setup --xla` downloads one)")
			}
		}
		if err := configureCUDA(parts[0]); err != nil {
			return nil, err
		}
		caching.Do(func() { cachePrograms(parts[0]) })
		if !slices.Contains(parts, "tf32") && !slices.Contains(parts, "notf32") {
			parts = append(parts, "tf32") // Despite its name, this asks for full float32 products.
		}
		client = pjrt.NamedValuesMap{"preallocate": false} // Other kernels share the card.
	}
	b, err := xla.NewWithOptions(strings.Join(parts, ","), client)
	if err != nil {
		return nil, err
	}
	return b, nil
}

// cachePrograms keeps the plugin's compiled programs where GOURSAT_XLA_CACHE says, or else in the user's
// cache folder. If that cannot be done they are compiled each time, and go-xla reports a bad plugin.
func cachePrograms(plugin string) {
	dir := os.Getenv("GOURSAT_XLA_CACHE")
	if base, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(base, "goursat", "xla")
	}
	if dir != "" && dir != "off" && filepath.IsAbs(plugin) {
		_ = xlacache.Install(plugin, dir)
	}
}

// configureCUDA sets what the plugin reads from the environment, leaving the user's own flags in force.
func configureCUDA(plugin string) error {
	flags := os.Getenv("XLA_FLAGS")
	add := func(name, value string) {
		if !strings.Contains(flags, name) {
			flags += " " + name + "=" + value
		}
	}
	if dir := cudaDataDir(plugin); dir != "" {
		add("--xla_gpu_cuda_data_dir", `"`+dir+`"`)
	}
	// An unrolled solver has hundreds of small products, and tuning a Triton kernel for each takes
	// longer than most trainings.
	add("--xla_gpu_enable_triton_gemm", "false")
	return errors.Join(os.Setenv("XLA_FLAGS", strings.TrimSpace(flags)), os.Setenv("GOPJRT_CUDA_CHECKS", "0"))
}

// cudaDataDir returns the folder that holds nvvm/libdevice among the NVIDIA packages near the plugin.
func cudaDataDir(plugin string) string {
	for _, up := range []string{"..", "../.."} { // GoMLX's layout, then JAX's.
		if path := glob(filepath.Join(filepath.Dir(plugin), up), "nvidia/*/nvvm/libdevice"); path != "" {
			return filepath.Dir(filepath.Dir(path))
		}
	}
	return ""
}
