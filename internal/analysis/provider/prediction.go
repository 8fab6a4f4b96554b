package provider

// Prediction says how the planned shape of a computed attribute follows from the arguments.
type Prediction interface{ isPrediction() }

// TypeOf is an unknown value with the type of an argument, or null if that is null.
// After apply it has the argument's value.
type TypeOf struct{ Argument string }

// OnePerName is a set of objects, one for the argument First and one for each element of the
// argument Others. The attribute Key of each is that name, and the rest is unknown.
// It holds only while the argument Switch has the value On.
type OnePerName struct {
	First, Others, Key string
	Switch, On         string
}

func (TypeOf) isPrediction()     {}
func (OnePerName) isPrediction() {}
