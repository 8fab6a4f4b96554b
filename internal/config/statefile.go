package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/source"
)

const stateVersion = 4

// The decoder's own errors quote the content, so none is passed on.
var (
	errStateEncrypted = errors.New("the state is encrypted: give the output of `tofu state pull` or `tofu show -json` instead")
	errStateTruncated = errors.New("the state is truncated: it ends in the middle of its JSON, so pull or copy it again")
	errStateDamaged   = errors.New("the state is damaged: its resources are not laid out as its format requires")
	errNotState       = errors.New("the file is not a state: give a state file, or the output of `state pull` or `show -json`")
)

// ParseState reads a state file, or the output of `show -json` for a state or a plan, in UTF-8 or
// UTF-16. An empty file is an empty state. No error quotes the content.
func ParseState(raw []byte) (*State, error) {
	text := source.Decode(raw)
	if len(bytes.TrimSpace(text)) == 0 {
		return &State{}, nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, explainInvalidState(text, err)
	}
	reader := stateReader{modules: map[string][]ModuleStep{}}
	var err error
	switch {
	case fields["encrypted_data"] != nil:
		err = errStateEncrypted
	case fields["version"] != nil:
		err = reader.readStored(fields)
	case fields["format_version"] != nil:
		err = reader.readShown(fields)
	default:
		err = errNotState
	}
	if err != nil {
		return nil, err
	}
	return &State{Instances: reader.instances}, nil
}

func explainInvalidState(text []byte, err error) error {
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	switch {
	case !ok || bytes.TrimSpace(text)[0] != '{':
		return errNotState
	case syntax.Offset >= int64(len(text)):
		return errStateTruncated
	default:
		return fmt.Errorf("the state is damaged: it is not valid JSON on line %d", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	}
}

type stateReader struct {
	instances []*StateInstance
	// modules caches parsed module addresses.
	modules map[string][]ModuleStep
}

// stateResource is what both formats say of a resource in the same way.
type stateResource struct {
	Mode, Type, Name string
}

type storedResource struct {
	stateResource
	Module, Provider string
	Instances        []struct {
		Key             any `json:"index_key"`
		Status, Deposed string
		Attributes      json.RawMessage
		Sensitive       json.RawMessage `json:"sensitive_attributes"`
	}
}

func (r *stateReader) readStored(fields map[string]json.RawMessage) error {
	var version uint16
	switch err := json.Unmarshal(fields["version"], &version); {
	case err != nil:
		return errNotState
	case fields["backend"] != nil && fields["resources"] == nil:
		return errors.New("the file only records the backend's settings: give the output of `state pull` instead")
	case version > stateVersion:
		return fmt.Errorf("the state has format version %d, which is newer than the supported %d: update tfknown-ls", version, stateVersion)
	case version < stateVersion:
		return fmt.Errorf("the state has format version %d, which is older than the supported %d: apply once with Terraform 0.13 to upgrade it", version, stateVersion)
	}
	var resources []storedResource
	if list := fields["resources"]; list != nil && json.Unmarshal(list, &resources) != nil {
		return errStateDamaged
	}
	for _, resource := range resources {
		for _, stored := range resource.Instances {
			if stored.Deposed != "" {
				continue
			}
			instance := &StateInstance{Tainted: stored.Status == "tainted", Attributes: stored.Attributes, Sensitive: storedSensitive(stored.Sensitive)}
			instance.Provider = resource.Provider
			if err := r.add(instance, resource.Module, resource.stateResource, stored.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedSensitive picks the paths that name a whole attribute.
func storedSensitive(raw json.RawMessage) []string {
	var paths [][]struct{ Value any }
	_ = json.Unmarshal(raw, &paths) // older states have none
	var names []string
	for _, path := range paths {
		if len(path) != 1 {
			continue
		}
		if name, ok := path[0].Value.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

type shownModule struct {
	Address   string
	Resources []struct {
		stateResource
		Index     any
		Tainted   bool
		Deposed   string `json:"deposed_key"`
		Values    json.RawMessage
		Sensitive map[string]any `json:"sensitive_values"`
	}
	Children []shownModule `json:"child_modules"`
}

func (r *stateReader) readShown(fields map[string]json.RawMessage) error {
	var version string
	if json.Unmarshal(fields["format_version"], &version) != nil {
		return errNotState
	}
	if major, _, _ := strings.Cut(version, "."); major != "0" && major != "1" {
		return errors.New("the `show -json` output has a format version newer than the supported 1: update tfknown-ls")
	}
	if fields["planned_values"] != nil {
		prior := fields["prior_state"]
		if fields = nil; prior != nil && json.Unmarshal(prior, &fields) != nil {
			return errStateDamaged
		}
	}
	if fields["values"] == nil {
		// The output of other commands has a format_version too, and must not pass for an empty state.
		for name := range fields {
			if name != "format_version" && name != "terraform_version" && name != "checks" {
				return errNotState
			}
		}
		return nil
	}
	var values struct {
		Root shownModule `json:"root_module"`
	}
	if json.Unmarshal(fields["values"], &values) != nil {
		return errStateDamaged
	}
	return r.readShownModule(values.Root)
}

func (r *stateReader) readShownModule(module shownModule) error {
	for _, shown := range module.Resources {
		if shown.Deposed != "" {
			continue
		}
		instance := &StateInstance{Tainted: shown.Tainted, Attributes: shown.Values}
		for _, name := range slices.Sorted(maps.Keys(shown.Sensitive)) {
			if shown.Sensitive[name] == true {
				instance.Sensitive = append(instance.Sensitive, name)
			}
		}
		if err := r.add(instance, module.Address, shown.stateResource, shown.Index); err != nil {
			return err
		}
	}
	for _, child := range module.Children {
		if err := r.readShownModule(child); err != nil {
			return err
		}
	}
	return nil
}

// add gives an instance its address and keeps it.
func (r *stateReader) add(instance *StateInstance, module string, resource stateResource, key any) error {
	switch resource.Mode {
	case "managed":
		instance.Kind = Managed
	case "data":
		instance.Kind = Data
	case "ephemeral":
		return nil
	default:
		return errStateDamaged
	}
	instance.Type, instance.Name = resource.Type, resource.Name
	switch key := key.(type) {
	case nil:
	case string:
		instance.Key = cty.StringVal(key)
	case float64:
		instance.Key = cty.NumberIntVal(int64(key))
	default:
		return errStateDamaged
	}
	// An object not refreshed since Terraform 0.11 has only flattened attributes.
	if !bytes.HasPrefix(instance.Attributes, []byte("{")) {
		instance.Attributes = []byte("{}")
	}
	if module != "" && r.modules[module] == nil {
		if r.modules[module] = parseModuleAddress(module); r.modules[module] == nil {
			return errStateDamaged
		}
	}
	instance.Module = r.modules[module]
	r.instances = append(r.instances, instance)
	return nil
}

// parseModuleAddress reads an address such as module.a["x"].module.b, and returns nil for anything else.
func parseModuleAddress(address string) []ModuleStep {
	expression, err := ParseExpression([]byte(address), "")
	if err != nil {
		return nil
	}
	var steps []ModuleStep
	for rest := reference(expression); len(rest) > 0; {
		if len(rest) < 2 || stepName(rest[0]) != "module" || stepName(rest[1]) == "" {
			return nil
		}
		step := ModuleStep{Name: stepName(rest[1])}
		if rest = rest[2:]; len(rest) > 0 {
			if index, ok := rest[0].(hcl.TraverseIndex); ok && (index.Key.Type() == cty.String || index.Key.Type() == cty.Number) {
				step.Key, rest = index.Key, rest[1:]
			}
		}
		steps = append(steps, step)
	}
	return slices.Clip(steps)
}

func stepName(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	default:
		return ""
	}
}
