package funcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"

	"tfknown-ls/internal/analysis/dialect"
)

var newest = dialect.Newest(dialect.Terraform)

func TestOutOfSight(t *testing.T) {
	for _, engine := range []dialect.Engine{{Product: dialect.Terraform, Major: 1, Minor: 5}, newest} {
		context := scope(engine, t.TempDir(), nil)
		for _, source := range []string{
			`plantimestamp()`, `pathexpand("~")`, `pathexpand("~/a")`, `file("~/a")`, `file("a")`,
			`filemd5(sensitive("a"))`, `fileexists("a")`, `fileset(".", "*")`,
		} {
			if _, diagnostics := parse(t, source).Value(context); !errors.Is(refusal(diagnostics), ErrOutOfSight) {
				t.Errorf("%s, %s: got %v, want ErrOutOfSight", engine, source, diagnostics)
			}
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	context := scope(newest, t.TempDir(), disk{})
	for source, want := range map[string]string{
		`file("absent")`: failed, `filemd5(".")`: failed, `file("scripts\\a.ps1")`: ErrOutOfSight.Error(),
	} {
		if got := resultOf(parse(t, source), newest, context); got != want {
			t.Errorf("%s is %s, want %s", source, got, want)
		}
	}
}

func TestAKnownPanicIsARefusal(t *testing.T) {
	for _, source := range []string{`log(1, 1)`, `pow(-1, 0.5)`, `indent(-1, "a")`} {
		_, diagnostics := parse(t, source).Value(scope(newest, "/", nil))
		if !diagnostics.HasErrors() || strings.Contains(diagnostics.Error(), "panic") {
			t.Errorf("%s: got %v", source, diagnostics)
		}
	}
}

func TestReadsFile(t *testing.T) {
	for name, want := range map[string]bool{
		"file": true, "core::filemd5": true, "fileset": true, "fileexists": true, "templatefile": true,
		"abspath": false, "templatestring": false, "filenothing": false,
	} {
		if got := ReadsFile(name); got != want {
			t.Errorf("ReadsFile(%q) = %t", name, got)
		}
	}
}

func TestFunctionsOlderThanTheRecording(t *testing.T) {
	old := dialect.Engine{Product: dialect.Terraform, Major: 1, Minor: 3}
	for name, want := range map[string]bool{"startswith": true, "timecmp": true, "strcontains": false, "plantimestamp": false} {
		if _, got := Resolve(old, name); got != want {
			t.Errorf("Resolve(%s, %q) = %t", old, name, got)
		}
	}
}

func TestTablesKeepTheirOwnFolders(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		dir := t.TempDir()
		group.Go(func() {
			v, diagnostics := parse(t, `abspath("a")`).Value(scope(newest, dir, nil))
			if want := cty.StringVal(filepath.ToSlash(dir) + "/a"); !v.RawEquals(want) {
				t.Errorf("got %#v, %v; want %#v", v, diagnostics, want)
			}
		})
	}
	group.Wait()
}

func TestRSADecryptReadsEachKindOfKey(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	ciphertext, encryptErr := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("secret")) //nolint:staticcheck // As rsadecrypt.
	openSSH, marshalErr := ssh.MarshalPrivateKey(key, "")
	if err := errors.Join(encryptErr, marshalErr); err != nil {
		t.Fatal(err)
	}
	decrypt, _ := NewTable(newest, "/", nil).Lookup("rsadecrypt")
	for _, block := range []*pem.Block{openSSH, {Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}} {
		v, err := decrypt.Call([]cty.Value{
			cty.StringVal(base64.StdEncoding.EncodeToString(ciphertext)), cty.StringVal(string(pem.EncodeToMemory(block))),
		})
		if err != nil || v.AsString() != "secret" {
			t.Errorf("%s: got %#v, %v", block.Type, v, err)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	table := NewTable(newest, "/", nil)
	for b.Loop() {
		table.Lookup("length")
	}
}
