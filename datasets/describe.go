package datasets

import "math"

// A Variable describes an array in a file.
type Variable struct {
	Name  string // Empty in a format that holds one array, such as .npy.
	Shape []int  // As NumPy shows it.
	Type  string // NumPy's name for the stored type, such as "float32".
}

// Describe lists the arrays in a file without reading their values.
func Describe(path string) ([]Variable, error) {
	var variables []Variable
	err := withArray(path, func(a array) error {
		variables = append(variables, a.variable())
		return nil
	})
	return variables, err
}

func (a array) variable() Variable { return Variable{Shape: a.Shape, Type: a.Type.String()} }

// A Summary describes the values of an array.
type Summary struct {
	Variable
	Missing        int     // The number of values that are NaN.
	Infinite       int     // The number of values that are +Inf or -Inf.
	Mean, Min, Max float64 // Of the finite values; NaN if there is none.
}

// Summarize reads through the selected array, which may have any shape and be larger than memory.
// The axes need not be named.
func Summarize(path string, sel Selection) (Summary, error) {
	s := Summary{Min: math.Inf(1), Max: math.Inf(-1)}
	var sum float64
	var finite int
	err := withArray(path, func(a array) error {
		if len(sel.Axes) > 0 {
			if _, err := a.layout(sel, nil); err != nil {
				return err
			}
		}
		s.Variable = a.variable()
		return a.each(func(block []float64) {
			var part float64 // Summing by blocks limits rounding.
			for _, v := range block {
				switch {
				case math.IsNaN(v):
					s.Missing++
				case math.IsInf(v, 0):
					s.Infinite++
				default:
					finite++
					part, s.Min, s.Max = part+v, min(s.Min, v), max(s.Max, v)
				}
			}
			sum += part
		})
	})
	if err != nil {
		return Summary{}, err
	}
	if s.Mean = sum / float64(finite); finite == 0 {
		s.Min, s.Max = math.NaN(), math.NaN()
	}
	return s, nil
}
