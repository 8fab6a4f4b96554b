package plan

// Setting returns what every verdict on a target depends on: all but its modules, values and files,
// of which each verdict reads only some. It is kept between edits and compared with
// reflect.DeepEqual, so it must hold no syntax tree and nothing that changes.
func (t *Target) Setting() Target {
	setting := *t
	setting.Module, setting.Values, setting.Sources, setting.Base, setting.ReadLock = nil, nil, nil, nil, nil
	setting.Documents, setting.Calls, setting.Shared = nil, nil, nil
	return setting
}

// HasPrior reports whether something may exist before the plan.
func (t *Target) HasPrior() bool { return t.State != nil || t.BaseIsApplied() }

// IsSetElsewhere reports whether a root has both a required and an optional variable that no var
// file or flag sets, and would otherwise be planned with the default alone.
func (t *Target) IsSetElsewhere() bool {
	assigned := map[string]bool{}
	for _, assignment := range t.Values {
		assigned[assignment.Name] = true
	}
	required, optional := false, false
	for name, variable := range t.Module.Variables {
		if !assigned[name] && !variable.Broken {
			required, optional = required || variable.Default == nil, optional || variable.Default != nil
		}
	}
	return required && optional && !t.Reusable && !t.HiddenInputs
}
