package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	// magicCookie is the public constant by which a provider tells that it was started as a plugin.
	magicCookie = "TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
	callTimeout = time.Minute
)

// Field numbers of the plugin protocol, which are the same in its versions 5 and 6.
const (
	configureVersion, configureSettings, configureDiagnostics    = 1, 2, 1
	planTypeName, planPrior, planProposed, planConfiguration     = 1, 2, 3, 4
	planPlanned, planReplaces, planDiagnostics, planLegacy       = 1, 2, 4, 5
	validateTypeName, validateConfiguration, validateDiagnostics = 1, 2, 1
	diagnosticPath, pathSteps, stepAttributeName                 = 4, 1, 1
	diagnosticSeverity, diagnosticSummary, diagnosticDetail      = 1, 2, 3
	dynamicValueMsgpack                                          = 1
	severityError                                                = 1
)

var (
	// errRefused means that the provider answered with an error.
	errRefused = errors.New("refused")
	// errCrashed means that it died or hung. The next call starts it again.
	errCrashed = errors.New("crashed")
)

// plugin is a client of a provider's process, which it starts when needed.
type plugin struct {
	binary, dir string
	env         []string
	settings    cty.Value // cty.NilVal leaves the provider unconfigured

	process    *exec.Cmd
	connection *grpc.ClientConn
	protocol   string
}

// plan is a provider's answer to a change.
type plan struct {
	planned  cty.Value
	replaces []path
	legacy   bool
}

// change is what an engine asks a provider to plan. For a new object, prior is null and proposed is the configuration.
type change struct{ prior, proposed, configuration cty.Value }

func creation(configuration cty.Value) change {
	return change{cty.NullVal(configuration.Type()), configuration, configuration}
}

func (p *plugin) plan(ctx context.Context, typeName string, objectType cty.Type, asked change) (plan, error) {
	prior, priorErr := dynamicValue(asked.prior, objectType)
	configuration, configurationErr := dynamicValue(asked.configuration, objectType)
	proposed, proposedErr := configuration, error(nil)
	if !asked.prior.IsNull() {
		proposed, proposedErr = dynamicValue(asked.proposed, objectType)
	}
	if err := errors.Join(priorErr, configurationErr, proposedErr); err != nil {
		return plan{}, err
	}
	request := message{}.with(planTypeName, []byte(typeName)).with(planPrior, prior).with(planProposed, proposed).with(planConfiguration, configuration)
	response, err := p.call(ctx, "PlanResourceChange", request)
	if err == nil {
		err = refusal(response, planDiagnostics)
	}
	if err != nil {
		return plan{}, err
	}
	planned, err := msgpack.Unmarshal(response.field(planPlanned).field(dynamicValueMsgpack), objectType)
	if err != nil || planned.IsNull() || !planned.IsKnown() {
		return plan{}, errors.Join(fmt.Errorf("%w: no object was planned", errRefused), err)
	}
	answer := plan{planned: planned, legacy: response.number(planLegacy) != 0}
	for _, replaces := range response.fields(planReplaces) {
		answer.replaces = append(answer.replaces, replaces.path())
	}
	return answer, nil
}

// validate returns what the provider has against a configuration.
func (p *plugin) validate(ctx context.Context, typeName string, objectType cty.Type, configuration cty.Value) ([]complaint, error) {
	encoded, err := dynamicValue(configuration, objectType)
	if err != nil {
		return nil, err
	}
	response, err := p.call(ctx, "ValidateResourceConfig", message{}.with(validateTypeName, []byte(typeName)).with(validateConfiguration, encoded))
	return complaints(response, validateDiagnostics), err
}

// complaint is an error diagnostic.
type complaint struct {
	at   path
	text string
}

func complaints(response message, diagnostics protowire.Number) []complaint {
	var found []complaint
	for _, diagnostic := range response.fields(diagnostics) {
		if diagnostic.number(diagnosticSeverity) == severityError {
			text := fmt.Sprintf("%s: %s", diagnostic.field(diagnosticSummary), diagnostic.field(diagnosticDetail))
			found = append(found, complaint{diagnostic.field(diagnosticPath).path(), text})
		}
	}
	return found
}

func refusal(response message, diagnostics protowire.Number) error {
	if found := complaints(response, diagnostics); len(found) > 0 {
		return fmt.Errorf("%w: %s", errRefused, found[0].text)
	}
	return nil
}

func (p *plugin) start(ctx context.Context) error {
	process := exec.CommandContext(ctx, p.binary)
	process.Dir, process.Env = p.dir, append([]string{magicCookie, "PLUGIN_PROTOCOL_VERSIONS=5,6"}, p.env...)
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	p.process = process
	handshake, err := bufio.NewReader(output).ReadString('\n')
	parts := strings.Split(handshake, "|") // core version, protocol version, network, address, ...
	if err != nil || len(parts) < 4 || parts[2] != "unix" {
		return errors.Join(fmt.Errorf("unexpected handshake %q", handshake), err)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }() // a full pipe would block the provider
	p.protocol = parts[1]
	if p.connection, err = grpc.NewClient("unix:"+parts[3], grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
		return err
	}
	if !p.configured() {
		return nil
	}
	settings, err := dynamicValue(p.settings, p.settings.Type())
	if err != nil {
		return err
	}
	response, err := p.call(ctx, "ConfigureProvider", message{}.with(configureVersion, []byte(engineVersion)).with(configureSettings, settings))
	return errors.Join(err, refusal(response, configureDiagnostics))
}

func (p *plugin) configured() bool { return p.settings.Type() != cty.NilType }

func (p *plugin) stop() {
	if p.connection != nil {
		_ = p.connection.Close()
	}
	if p.process != nil {
		_ = p.process.Process.Kill() // it may have died already
		_ = p.process.Wait()
	}
	p.process, p.connection = nil, nil
}

// inProtocol5 has the methods that version 6 renamed.
var inProtocol5 = map[string]string{"ConfigureProvider": "Configure", "ValidateResourceConfig": "ValidateResourceTypeConfig"}

func (p *plugin) call(ctx context.Context, method string, request message) (message, error) {
	if p.process == nil {
		if err := p.start(ctx); err != nil {
			// Not wrapped: unlike a failure of one call, this ends the run.
			return nil, errors.New("starting the provider: " + err.Error())
		}
	}
	if p.protocol == "5" {
		method = cmp.Or(inProtocol5[method], method)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// The protocol's generated types are internal to the SDKs. An empty message carries any fields as unknown ones.
	var in, out emptypb.Empty
	in.ProtoReflect().SetUnknown([]byte(request))
	if err := p.connection.Invoke(ctx, "/tfplugin"+p.protocol+".Provider/"+method, &in, &out); err != nil {
		p.stop()
		return nil, fmt.Errorf("%w: %w", errCrashed, err)
	}
	return message(out.ProtoReflect().GetUnknown()), nil
}

func dynamicValue(value cty.Value, valueType cty.Type) (message, error) {
	encoded, err := msgpack.Marshal(value, valueType)
	return message{}.with(dynamicValueMsgpack, encoded), err
}
