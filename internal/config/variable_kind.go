package config

// HoldsElementsOf reports whether a variable is a map of what another one is a list or set of.
func (v *Variable) HoldsElementsOf(list *Variable) bool {
	return v.Type.IsMapType() && (list.Type.IsListType() || list.Type.IsSetType()) && v.Type.ElementType().Equals(list.Type.ElementType())
}
