package cli

import (
	"fmt"
	"path/filepath"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/report"
)

func (r *checkRun) readBaseline() error {
	if r.flags.writeBaseline != "" {
		return r.checkBaselineTarget()
	}
	if r.flags.baseline == "" {
		return nil
	}
	path, err := r.regularFile(r.flags.baseline)
	if err != nil {
		return fmt.Errorf("--baseline: %w; create it with --write-baseline", err)
	}
	file, err := r.snapshot.File(path)
	if err == nil {
		r.baseline, err = report.ParseBaseline(filepath.Dir(path), file.Text)
	}
	if err != nil {
		return fmt.Errorf("--baseline: %s: %w", r.flags.baseline, err)
	}
	return nil
}

// checkBaselineTarget refuses a name that --write-baseline took by mistake, such as a PATH.
func (r *checkRun) checkBaselineTarget() error {
	name := r.flags.writeBaseline
	if config.IsConfigFile(name) || config.IsVariablesFile(name) {
		return fmt.Errorf("--write-baseline: %s is a name for Terraform code; give one such as .tfknown-baseline.json", name)
	}
	path, info, err := r.stat(name)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose, and writing reports what else is wrong
	}
	if file, err := r.snapshot.File(path); err != nil || !report.IsBaseline(file.Text) {
		return fmt.Errorf("--write-baseline: %s exists and is not a baseline that this release can read; "+
			"give another name, or delete it", name)
	}
	return nil
}

// writeBaseline accepts all the findings, which thereby leave the report.
func (r *checkRun) writeBaseline(result *report.Report) error {
	path := r.absolute(r.flags.writeBaseline)
	content, err := report.EncodeBaseline(filepath.Dir(path), r.analyses(), result.Files)
	if err == nil {
		err = replaceFiles(map[string][]byte{path: content}, nil)
	}
	if err != nil {
		return fmt.Errorf("--write-baseline: %w", err)
	}
	result.Summary.Baselined = len(result.Findings) - len(r.unreadable)
	result.Findings = r.unreadable
	r.note("wrote %s to %s", report.Count(result.Summary.Baselined, "finding"), r.flags.writeBaseline)
	return nil
}
