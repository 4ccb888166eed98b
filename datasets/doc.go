// Package datasets moves fields between files and memory. It reads HDF5, NetCDF 3 and 4, MATLAB v5
// to v7.3, .npy, .npz and text tables of sensors, and writes HDF5, .npy and CSV.
//
// [Describe] lists what a file holds without loading it. [Load] and [Save] handle one field, and
// [LoadAll] and [SaveAll] a data set, one sample at a time. Package equations, below this one,
// generates data.
//
// # Selections
//
// The zero [Selection] takes the one field of a file that describes itself: NetCDF, a file that
// Save wrote, or one in the layout of PDEBench, The Well, mae-pdes, MP-PDE, LPSDA or PDEArena.
// Otherwise it names the variable and its axes. It can also take part of each axis, and then only
// that part is read.
//
// A loaded field has time first, then x, y and z, and every axis increases. An axis for which the
// file has no coordinates gets 0, 1, 2 and so on.
//
// # Values
//
// Every type is converted to float64, and packed integers are unpacked. NaN means not observed,
// and so does a file's fill value.
//
// # HDF5
//
// HDF5, NetCDF-4 and MATLAB v7.3 need the HDF5 library and the build tag hdf5. The kernel and make
// set both up. In any other build those files give an error that says so.
package datasets
