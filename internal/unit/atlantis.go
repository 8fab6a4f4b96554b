package unit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/files"
)

// atlantisFile, at the top of a repository, tells Atlantis which folders to plan and how.
const atlantisFile = "atlantis.yaml"

// atlantisProject is one plan that Atlantis runs.
type atlantisProject struct {
	Name, Dir, Workflow string
	// Workspace is empty where it is left out, as a workflow on the server may then select one.
	Workspace    string
	Version      string `yaml:"terraform_version"`
	Distribution string `yaml:"terraform_distribution"`
	// values are the -var and -var-file arguments of its workflow. Paths are relative to Dir.
	values []Value
}

// atlantisStep is a step of a workflow: `plan: {extra_args: [...]}`, `run: command`, or a bare word such as `init`.
type atlantisStep struct {
	Plan struct {
		ExtraArgs []string `yaml:"extra_args"`
	}
	Run any
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *atlantisStep) UnmarshalYAML(node *yaml.Node) error {
	type plain atlantisStep
	if node.Kind != yaml.MappingNode {
		return nil
	}
	return node.Decode((*plain)(s))
}

// arguments returns the command line that the step gives the plan.
func (s *atlantisStep) arguments() string {
	command, _ := s.Run.(string)
	if settings, isMap := s.Run.(map[string]any); isMap {
		command, _ = settings["command"].(string)
	}
	_, arguments, _ := strings.Cut(strings.ReplaceAll(command, "\\\n", " "), " plan ")
	arguments, _, _ = strings.Cut(arguments, "\n")
	return cmp.Or(arguments, strings.Join(s.Plan.ExtraArgs, " "))
}

// atlantisProjects returns the projects that plan a folder, and the path of the file that lists them.
func (l Loader) atlantisProjects(dir string) ([]atlantisProject, string, error) {
	top, inRepository := l.Files.Repository(dir)
	if !inRepository {
		i := slices.IndexFunc(l.Options.Folders, func(folder string) bool { return files.Within(folder, dir) })
		if i < 0 {
			return nil, "", nil
		}
		top = l.Options.Folders[i]
	}
	path := filepath.Join(top, atlantisFile)
	byDir, err := files.Decode(l.Files, &l.Cache.Shared, "atlantis", path, parseAtlantis)
	if files.IsMissing(err) {
		err = nil
	}
	return byDir[dir], path, err
}

func parseAtlantis(found files.Content) (map[string][]atlantisProject, error) {
	file, err := found.File()
	if err != nil {
		return nil, err
	}
	var written struct {
		Projects  []atlantisProject
		Workflows map[string]struct {
			Plan struct{ Steps []atlantisStep }
		}
	}
	if err := yaml.Unmarshal(file.Text, &written); err != nil {
		return nil, err
	}
	byDir := map[string][]atlantisProject{}
	for _, project := range written.Projects {
		for _, step := range written.Workflows[cmp.Or(project.Workflow, "default")].Plan.Steps {
			project.addArguments(step.arguments())
		}
		dir := files.Resolve(filepath.Dir(found.Path), project.Dir)
		byDir[dir] = append(byDir[dir], project)
	}
	return byDir, nil
}

// addArguments takes the values from a command line, unless one rests on an environment variable that is out of sight.
func (p *atlantisProject) addArguments(line string) {
	const unseen = "\x00"
	known := map[string]string{"WORKSPACE": cmp.Or(p.Workspace, defaultWorkspace), "PROJECT_NAME": p.Name, "DIR": "."}
	var inputs Inputs
	err := inputs.addArguments(os.Expand(line, func(name string) string { return cmp.Or(known[name], unseen) }))
	isUnseen := func(value Value) bool { return strings.Contains(value.File+value.Name+value.Text, unseen) }
	if err == nil && !slices.ContainsFunc(inputs.Values, isUnseen) {
		p.values = append(p.values, inputs.Values...)
	}
}

// engine returns the one that the project pins, if any.
func (p *atlantisProject) engine() (dialect.Engine, bool) {
	engine, err := dialect.Parse(cmp.Or(p.Distribution, string(dialect.Terraform)) + "-" + p.Version)
	return engine, p.Version != "" && err == nil
}
