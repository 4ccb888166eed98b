// Package arrayfile is what every format of gridded data looks like to package datasets.
package arrayfile

// A File holds named numeric arrays. It is not safe for concurrent use.
type File interface {
	// Arrays lists the numeric arrays without reading their values.
	Arrays() []Array
	// Attributes returns those of a group; "" is the root.
	Attributes(group string) Attributes
	// Read fills dst, last axis fastest, with the stored values that slab selects: one range for
	// each axis, inside the shape. Nothing is unpacked or masked. Its memory does not grow with the array.
	Read(name string, slab []Range, dst []float64) error
	Close() error
}

// An Array describes one array of a file.
type Array struct {
	Name       string   // A path such as "train/u"; empty in a format that holds one array.
	Shape      []int    // As NumPy, SciPy or h5py shows it.
	Type       string   // NumPy's name for the stored type, such as "float32".
	Dimensions []string // The name of each axis, in a format that has them.
	// ColumnMajor says that the first axis is fastest on disk, so blocks are best cut along the last.
	ColumnMajor bool
	Attributes  Attributes
	// Refusal, if not nil, is why the values cannot be read, such as that they are complex.
	Refusal error
}

// A Range selects Count indices of an axis, from Start and Stride apart. Stride is 1 or more.
type Range struct {
	Start, Count, Stride int
}

// Attributes are metadata by name.
type Attributes map[string]Attribute

// An Attribute is a list of numbers or a list of texts.
type Attribute struct {
	Numbers []float64
	Texts   []string
}
