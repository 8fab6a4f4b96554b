package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/uuid"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"tfknown-ls/internal/analysis/dialect"
)

// entry describes one function. One with neither build nor inFolder evaluates expressions.
type entry struct {
	since     release
	build     builder
	inFolder  func(folder) function.Function
	limit     limit
	readsFile bool
	ownMarks  bool // see ownMarksOnUnknown
}

type builder func(dialect.Engine) function.Function

// same is for a function that is alike on all engines.
func same(f function.Function) builder {
	return func(dialect.Engine) function.Function { return f }
}

var catalogue = sync.OnceValue(func() map[string]entry {
	var (
		md5Hex       = digest(md5.New, hex.EncodeToString)
		sha1Hex      = digest(sha1.New, hex.EncodeToString)
		sha256Hex    = digest(sha256.New, hex.EncodeToString)
		sha512Hex    = digest(sha512.New, hex.EncodeToString)
		sha256Base64 = digest(sha256.New, base64.StdEncoding.EncodeToString)
		sha512Base64 = digest(sha512.New, base64.StdEncoding.EncodeToString)
		openTofuOnly = release{dialect.Never, 6}
		builtInTools = release{8, 10}
	)
	return map[string]entry{
		"can":            {},
		"try":            {},
		"templatefile":   {readsFile: true},
		"templatestring": {since: release{9, 7}},

		"abs":      {build: same(stdlib.AbsoluteFunc)},
		"ceil":     {build: same(stdlib.CeilFunc)},
		"floor":    {build: same(stdlib.FloorFunc)},
		"log":      {build: same(refusing(stdlib.LogFunc, "the logarithm is not a number"))},
		"max":      {build: same(stdlib.MaxFunc)},
		"min":      {build: same(stdlib.MinFunc)},
		"parseint": {build: same(stdlib.ParseIntFunc), limit: limitDigits},
		"pow":      {build: same(refusing(stdlib.PowFunc, "the power is not a number"))},
		"signum":   {build: signum},
		"sum":      {build: sum, limit: limitNumerals},

		"chomp":       {build: same(stdlib.ChompFunc)},
		"endswith":    {build: same(stringTest("suffix", strings.HasSuffix))},
		"format":      {build: formatter(stdlib.FormatFunc, false), limit: limitFormat},
		"formatlist":  {build: formatter(stdlib.FormatListFunc, true), limit: limitFormatList},
		"indent":      {build: same(refusing(stdlib.IndentFunc, "the number of spaces must not be negative")), limit: limitIndent},
		"join":        {build: same(stdlib.JoinFunc), limit: limitJoin},
		"lower":       {build: same(stdlib.LowerFunc)},
		"regex":       {build: matching(stdlib.RegexFunc), limit: limitRegex},
		"regexall":    {build: matching(stdlib.RegexAllFunc), limit: limitRegexAll},
		"replace":     {build: replace},
		"split":       {build: same(stdlib.SplitFunc), limit: limitSplit},
		"startswith":  {build: startsWith},
		"strcontains": {build: strContains, since: release{5, 6}},
		"strrev":      {build: same(stdlib.ReverseFunc)},
		"substr":      {build: same(stdlib.SubstrFunc)},
		"title":       {build: same(stdlib.TitleFunc)},
		"trim":        {build: same(stdlib.TrimFunc), limit: limitTrim},
		"trimprefix":  {build: same(stdlib.TrimPrefixFunc)},
		"trimspace":   {build: same(stdlib.TrimSpaceFunc)},
		"trimsuffix":  {build: same(stdlib.TrimSuffixFunc)},
		"upper":       {build: same(stdlib.UpperFunc)},

		"alltrue":         {build: allTrue},
		"anytrue":         {build: anyTrue},
		"chunklist":       {build: same(stdlib.ChunklistFunc)},
		"coalesce":        {build: same(neverNull(collection.CoalesceFunc)), limit: limitCoalesce},
		"coalescelist":    {build: same(stdlib.CoalesceListFunc)},
		"compact":         {build: same(stdlib.CompactFunc)},
		"concat":          {build: same(stdlib.ConcatFunc), limit: limitLengths},
		"contains":        {build: contains},
		"distinct":        {build: distinct, limit: limitDistinct},
		"element":         {build: element},
		"flatten":         {build: same(stdlib.FlattenFunc), limit: limitSize},
		"index":           {build: index},
		"keys":            {build: keys},
		"length":          {build: length},
		"lookup":          {build: lookup},
		"matchkeys":       {build: matchKeys},
		"merge":           {build: merge},
		"one":             {build: one},
		"range":           {build: same(stdlib.RangeFunc)},
		"reverse":         {build: same(stdlib.ReverseListFunc)},
		"setintersection": {build: same(stdlib.SetIntersectionFunc)},
		"setproduct":      {build: setProduct, limit: limitProduct},
		"setsubtract":     {build: same(stdlib.SetSubtractFunc)},
		"setunion":        {build: same(stdlib.SetUnionFunc), limit: limitLengths},
		"slice":           {build: same(stdlib.SliceFunc)},
		"sort":            {build: sortStrings},
		"transpose":       {build: transpose},
		"values":          {build: same(stdlib.ValuesFunc)},
		"zipmap":          {build: same(stdlib.ZipmapFunc)},

		"convert":         {build: convertTo, since: release{15, 13}},
		"tobool":          {build: to(cty.Bool)},
		"tolist":          {build: to(cty.List(cty.DynamicPseudoType))},
		"tomap":           {build: to(cty.Map(cty.DynamicPseudoType))},
		"tonumber":        {build: to(cty.Number), limit: limitNumerals},
		"toset":           {build: to(cty.Set(cty.DynamicPseudoType))},
		"tostring":        {build: to(cty.String), limit: limitSize},
		"ephemeralasnull": {build: ephemeralAsNull, since: release{10, 11}},
		"issensitive":     {build: isSensitive, since: release{8, 7}},
		"nonsensitive":    {build: nonSensitive},
		"sensitive":       {build: sensitive},

		"assumeequal":         {build: assumeEqual, since: assumptions},
		"assumelistlength":    {build: assumeLength(cty.List, "min", "max"), since: assumptions},
		"assumelistlengthmax": {build: assumeLength(cty.List, "max"), since: assumptions},
		"assumelistlengthmin": {build: assumeLength(cty.List, "min"), since: assumptions},
		"assumemaplength":     {build: assumeLength(cty.Map, "min", "max"), since: assumptions},
		"assumemaplengthmax":  {build: assumeLength(cty.Map, "max"), since: assumptions},
		"assumemaplengthmin":  {build: assumeLength(cty.Map, "min"), since: assumptions},
		"assumenotnull":       {build: assumeNotNull, since: assumptions},
		"assumesetlength":     {build: assumeLength(cty.Set, "min", "max"), since: assumptions},
		"assumesetlengthmax":  {build: assumeLength(cty.Set, "max"), since: assumptions},
		"assumesetlengthmin":  {build: assumeLength(cty.Set, "min"), since: assumptions},
		"assumestringprefix":  {build: assumeStringPrefix, since: assumptions},

		"base64decode":     {build: same(textFunc(decodeBase64)), ownMarks: true},
		"base64encode":     {build: same(textFunc(encodeBase64)), limit: limitSize},
		"base64gunzip":     {build: same(textFunc(gunzipBase64)), since: openTofuOnly, ownMarks: true},
		"base64gzip":       {build: base64Gzip, limit: limitSize},
		"csvdecode":        {build: same(stdlib.CSVDecodeFunc), limit: limitCSV},
		"jsondecode":       {build: jsonDecode, limit: limitJSON},
		"jsonencode":       {build: jsonEncode, limit: limitSize},
		"textdecodebase64": {build: textDecodeBase64, limit: limitSize},
		"textencodebase64": {build: textEncodeBase64, limit: limitSize},
		"urldecode":        {build: same(textFunc(url.QueryUnescape)), since: openTofuOnly},
		"urlencode":        {build: same(textFunc(infallible(url.QueryEscape))), limit: limitSize},
		"yamldecode":       {build: yamlDecode, limit: limitYAML},
		"yamlencode":       {build: same(yaml.YAMLEncodeFunc), limit: limitSize},

		"provider::terraform::decode_tfvars": {build: decodeTfvars, since: builtInTools},
		"provider::terraform::encode_expr":   {build: encodeExpr, since: builtInTools, limit: limitSize},
		"provider::terraform::encode_tfvars": {build: encodeTfvars, since: builtInTools, limit: limitSize},

		"base64sha256": {build: same(textFunc(sha256Base64))},
		"base64sha512": {build: same(textFunc(sha512Base64))},
		"bcrypt":       {build: bcrypt},
		"md5":          {build: same(textFunc(md5Hex))},
		"rsadecrypt":   {build: rsaDecrypt},
		"sha1":         {build: same(textFunc(sha1Hex))},
		"sha256":       {build: same(textFunc(sha256Hex))},
		"sha512":       {build: same(textFunc(sha512Hex))},
		"uuid":         {build: unknownUntilApply},
		"uuidv5":       {build: same(neverNull(uuid.V5Func))},

		"formatdate":    {build: takingTimestamp(stdlib.FormatDateFunc, 1)},
		"plantimestamp": {build: planTimestamp, since: release{5, 6}},
		"timeadd":       {build: takingTimestamp(stdlib.TimeAddFunc, 0)},
		"timecmp":       {build: timeCompare},
		"timestamp":     {build: unknownUntilApply},

		"cidrcontains": {build: cidrContains, since: openTofuOnly},
		"cidrhost":     {build: cidrHost},
		"cidrnetmask":  {build: same(textFunc(cidrNetmask))},
		"cidrsubnet":   {build: cidrSubnet},
		"cidrsubnets":  {build: cidrSubnets, limit: limitLengths},

		"abspath":          {inFolder: folder.absPath},
		"basename":         {build: same(textFunc(infallible(filepath.Base)))},
		"dirname":          {build: same(textFunc(infallible(filepath.Dir)))},
		"pathexpand":       {build: same(textFunc(expandHome))},
		"file":             {readsFile: true, inFolder: fileFunc(requireUTF8), ownMarks: true},
		"filebase64":       {readsFile: true, inFolder: fileFunc(encodeBase64), ownMarks: true},
		"filebase64sha256": {readsFile: true, inFolder: fileFunc(sha256Base64)},
		"filebase64sha512": {readsFile: true, inFolder: fileFunc(sha512Base64)},
		"fileexists":       {readsFile: true, inFolder: folder.fileExists, ownMarks: true},
		"filemd5":          {readsFile: true, inFolder: fileFunc(md5Hex)},
		"fileset":          {readsFile: true, inFolder: folder.fileSet, ownMarks: true},
		"filesha1":         {readsFile: true, inFolder: fileFunc(sha1Hex)},
		"filesha256":       {readsFile: true, inFolder: fileFunc(sha256Hex)},
		"filesha512":       {readsFile: true, inFolder: fileFunc(sha512Hex)},
	}
})
