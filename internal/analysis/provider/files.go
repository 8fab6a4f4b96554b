package provider

// Writer names the arguments of a resource type that writes a file during apply.
type Writer struct {
	// Path names the file.
	Path string
	// Text, Base64 and CopyOf give its content, and are empty where the type has no such argument.
	Text, Base64, CopyOf string
}

var localFile = Writer{Path: "filename", Text: "content", Base64: "content_base64", CopyOf: "source"}

var writers = map[string]Writer{
	"local_file": localFile, "local_sensitive_file": localFile, "archive_file": {Path: "output_path"},
}

// WriterOf reports whether a resource type writes a file.
func WriterOf(typeName string) (Writer, bool) {
	writer, ok := writers[typeName]
	return writer, ok
}
