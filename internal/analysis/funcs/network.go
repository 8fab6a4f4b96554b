package funcs

import (
	"errors"
	"math/big"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/apparentlymart/go-cidr/cidr"
	cidrfuncs "github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"

	"tfknown-ls/internal/analysis/dialect"
)

var leadingZeros = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b0+([0-9a-fA-F])`) })

// trimZeros drops the leading zeros that the engines accept in an address and Go does not.
func trimZeros(address string) string { return leadingZeros().ReplaceAllString(address, "$1") }

func parseNetwork(prefix string) (*net.IPNet, error) {
	_, network, err := net.ParseCIDR(trimZeros(prefix))
	if err != nil {
		return nil, errors.New("an address prefix in CIDR notation is required")
	}
	return network, nil
}

func cidrHost(dialect.Engine) function.Function {
	params := []function.Parameter{param("prefix", cty.String), param("hostnum", cty.Number)}
	return fixed(cty.String, params, func(args []cty.Value) (cty.Value, error) {
		var number big.Int
		network, err := parseNetwork(args[0].AsString())
		if err := errors.Join(err, gocty.FromCtyValue(args[1], &number)); err != nil {
			return cty.NilVal, err
		}
		address, err := cidr.HostBig(network, &number)
		return stringResult(address.String(), err)
	})
}

func cidrNetmask(prefix string) (string, error) {
	network, err := parseNetwork(prefix)
	if err != nil {
		return "", err
	}
	if network.IP.To4() == nil {
		return "", errors.New("only an IPv4 prefix has a netmask")
	}
	return net.IP(network.Mask).String(), nil
}

func cidrSubnet(dialect.Engine) function.Function {
	params := []function.Parameter{param("prefix", cty.String), param("newbits", cty.Number), param("netnum", cty.Number)}
	return fixed(cty.String, params, func(args []cty.Value) (cty.Value, error) {
		var bits int16
		var number big.Int
		network, err := parseNetwork(args[0].AsString())
		if err := errors.Join(err, gocty.FromCtyValue(args[1], &bits), gocty.FromCtyValue(args[2], &number)); err != nil {
			return cty.NilVal, err
		}
		subnet, err := cidr.SubnetBig(network, int(bits), new(big.Int).Abs(&number))
		if err != nil {
			return cty.NilVal, err
		}
		if number.Sign() < 0 {
			// The engines do not refuse a negative number: they mix it into the address and drop the sign.
			ones, width := subnet.Mask.Size()
			number.Lsh(&number, uint(width-ones)).Or(&number, new(big.Int).SetBytes(network.IP)).FillBytes(subnet.IP)
		}
		return cty.StringVal(subnet.String()), nil
	})
}

func cidrSubnets(engine dialect.Engine) function.Function {
	f := neverNull(rewriting(cidrfuncs.SubnetsFunc, 0, infallible(trimZeros)))
	if !wideSubnets.in(engine) {
		return f
	}
	// The library stops at 32 bits.
	isWide := func(bits cty.Value) bool {
		return bits.IsKnown() && !bits.IsNull() && bare(bits).GreaterThan(cty.NumberIntVal(32)).True()
	}
	return around(f, func(args []cty.Value) (cty.Value, error) {
		if prefix, _ := knownString(args[0]); strings.Contains(prefix, ":") && slices.ContainsFunc(args[1:], isWide) {
			return cty.NilVal, ErrOutOfSight
		}
		return f.Call(args)
	})
}

func cidrContains(dialect.Engine) function.Function {
	return function.New(&function.Spec{
		Params: stringParams("containing_prefix", "contained_ip_or_prefix"),
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			outer, err := parseNetwork(args[0].AsString())
			if err != nil {
				return cty.NilVal, err
			}
			candidate := args[1].AsString()
			first := net.ParseIP(trimZeros(candidate))
			last := first
			if first == nil || strings.Contains(candidate, "/") {
				inner, err := parseNetwork(candidate)
				if err != nil {
					return cty.NilVal, err
				}
				first, last = cidr.AddressRange(inner)
			}
			if (first.To4() == nil) != (outer.IP.To4() == nil) {
				return cty.NilVal, errors.New("an IPv4 address cannot be compared with an IPv6 one")
			}
			return cty.BoolVal(outer.Contains(first) && outer.Contains(last)), nil
		},
	})
}
