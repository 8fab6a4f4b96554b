//go:build engines

package main

import (
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"tfknown-ls/internal/testing/oracle"
)

// relay lets an engine plan with a running provider, and returns the environment entry for that.
// The provider keeps the settings that it has, so one that would sign in can be planned with too.
func relay(t *testing.T, r oracle.Release, server *plugin) string {
	t.Helper()
	socket := filepath.Join(server.dir, "relay")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	relay := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(stream)
		if !strings.HasPrefix(method, "/tfplugin") {
			return status.Error(codes.Unimplemented, method)
		}
		var in, out emptypb.Empty
		err := stream.RecvMsg(&in)
		if err == nil && !strings.Contains(method, "/Configure") {
			err = server.connection.Invoke(stream.Context(), method, &in, &out, grpc.MaxCallRecvMsgSize(math.MaxInt32))
		}
		if err != nil {
			return err
		}
		return stream.SendMsg(&out)
	}))
	go func() { _ = relay.Serve(listener) }() // a failure shows as one of the plan
	t.Cleanup(relay.Stop)
	return fmt.Sprintf(`TF_REATTACH_PROVIDERS={%q:{"Protocol":"grpc","ProtocolVersion":%s,"Pid":%d,"Test":true,"Addr":{"Network":"unix","String":%q}}}`,
		"registry.terraform.io/"+r.Source, server.protocol, os.Getpid(), socket)
}
