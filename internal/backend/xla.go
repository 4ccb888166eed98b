//go:build cgo

package backend

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gomlx/go-xla/pkg/pjrt"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/xla"
)

const haveXLA = true

// openXLA takes a plugin's name or path, then GoMLX's options, separated by commas.
func openXLA(config string) (backends.Backend, error) {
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
