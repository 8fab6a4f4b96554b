package main

import (
	"bufio"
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
	configureVersion, configureSettings, configureDiagnostics = 1, 2, 1
	planTypeName, planPrior, planProposed, planConfiguration  = 1, 2, 3, 4
	planPlanned, planDiagnostics, planLegacy                  = 1, 4, 5
	diagnosticSeverity, diagnosticSummary, diagnosticDetail   = 1, 2, 3
	dynamicValueMsgpack                                       = 1
	severityError                                             = 1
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

// planCreate returns the provider's plan for a new object, and whether the type is on the legacy SDK.
func (p *plugin) planCreate(ctx context.Context, typeName string, objectType cty.Type, configuration cty.Value) (planned cty.Value, legacy bool, err error) {
	if p.process == nil {
		if err := p.start(ctx); err != nil {
			// Not wrapped: unlike a failure of one plan, this ends the run.
			return cty.NilVal, false, errors.New("starting the provider: " + err.Error())
		}
	}
	prior, err := dynamicValue(cty.NullVal(objectType), objectType)
	if err != nil {
		return cty.NilVal, false, err
	}
	// With no prior state, the state that an engine proposes is the configuration.
	proposed, err := dynamicValue(configuration, objectType)
	if err != nil {
		return cty.NilVal, false, err
	}
	request := message{}.with(planTypeName, []byte(typeName)).with(planPrior, prior).with(planProposed, proposed).with(planConfiguration, proposed)
	response, err := p.call(ctx, "PlanResourceChange", request, planDiagnostics)
	if err != nil {
		return cty.NilVal, false, err
	}
	planned, err = msgpack.Unmarshal(response.field(planPlanned).field(dynamicValueMsgpack), objectType)
	if err != nil || planned.IsNull() || !planned.IsKnown() {
		return cty.NilVal, false, errors.Join(fmt.Errorf("%w: no object was planned", errRefused), err)
	}
	return planned, response.number(planLegacy) != 0, nil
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
	method := "ConfigureProvider"
	if p.protocol == "5" {
		method = "Configure"
	}
	_, err = p.call(ctx, method, message{}.with(configureVersion, []byte(engineVersion)).with(configureSettings, settings), configureDiagnostics)
	return err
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

func (p *plugin) call(ctx context.Context, method string, request message, diagnostics protowire.Number) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// The protocol's generated types are internal to the SDKs. An empty message carries any fields as unknown ones.
	var in, out emptypb.Empty
	in.ProtoReflect().SetUnknown([]byte(request))
	if err := p.connection.Invoke(ctx, "/tfplugin"+p.protocol+".Provider/"+method, &in, &out); err != nil {
		p.stop()
		return nil, fmt.Errorf("%w: %w", errCrashed, err)
	}
	response := message(out.ProtoReflect().GetUnknown())
	for _, diagnostic := range response.fields(diagnostics) {
		if diagnostic.number(diagnosticSeverity) == severityError {
			return nil, fmt.Errorf("%w: %s: %s", errRefused, diagnostic.field(diagnosticSummary), diagnostic.field(diagnosticDetail))
		}
	}
	return response, nil
}

func dynamicValue(value cty.Value, valueType cty.Type) (message, error) {
	encoded, err := msgpack.Marshal(value, valueType)
	return message{}.with(dynamicValueMsgpack, encoded), err
}

// message is an encoded protocol buffer.
type message []byte

func (m message) with(field protowire.Number, content []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), content)
}

// fields returns the content of each occurrence of a field.
func (m message) fields(field protowire.Number) []message {
	var found []message
	for len(m) > 0 {
		number, wireType, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if number == field {
			content := []byte(m[protowire.SizeTag(number):size])
			if wireType == protowire.BytesType {
				content, _ = protowire.ConsumeBytes(content)
			}
			found = append(found, content)
		}
		m = m[size:]
	}
	return found
}

func (m message) field(field protowire.Number) message {
	if found := m.fields(field); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (m message) number(field protowire.Number) uint64 {
	number, _ := protowire.ConsumeVarint(m.field(field))
	return number
}
