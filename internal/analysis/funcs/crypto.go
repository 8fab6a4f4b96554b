package funcs

import (
	"crypto/rsa"
	"encoding/base64"
	"hash"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/crypto/ssh"

	"tfknown-ls/internal/analysis/dialect"
)

func digest(newHash func() hash.Hash, encode func([]byte) string) transform {
	return func(s string) (string, error) {
		state := newHash()
		state.Write([]byte(s))
		return encode(state.Sum(nil)), nil
	}
}

// bcrypt has a random salt, so the plan checks only the types of its arguments.
func bcrypt(dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params:       stringParams("str"),
		VarParam:     &function.Parameter{Name: "cost", Type: cty.Number},
		Type:         function.StaticReturnType(cty.String),
		RefineResult: notNull,
		Impl:         func([]cty.Value, cty.Type) (cty.Value, error) { return cty.UnknownVal(cty.String), nil },
	})
}

func rsaDecrypt(dialect.Engine) function.Function {
	const maxKeyBytes = 8 << 10 // holds a key of 8192 bits
	return fixed(cty.String, stringParams("ciphertext", "privatekey"), func(args []cty.Value) (cty.Value, error) {
		ciphertext, err := base64.StdEncoding.DecodeString(args[0].AsString())
		if err != nil {
			return cty.NilVal, function.NewArgError(0, err)
		}
		if len(args[1].AsString()) > maxKeyBytes {
			return cty.NilVal, tooLarge(maxKeyBytes, "bytes of key")
		}
		parsed, err := ssh.ParseRawPrivateKey([]byte(args[1].AsString()))
		key, isRSA := parsed.(*rsa.PrivateKey)
		if err != nil || !isRSA {
			return cty.NilVal, function.NewArgErrorf(1, "an RSA private key without a passphrase is required")
		}
		text, err := rsa.DecryptPKCS1v15(nil, key, ciphertext) //nolint:staticcheck // The function is defined to use this padding.
		return stringResult(string(text), err)
	})
}
