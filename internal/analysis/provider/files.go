package provider

// Writer names the arguments of a resource type or data source that writes a file.
type Writer struct {
	// Path names the file.
	Path string
	// Text, Base64 and CopyOf give its content, and are empty where the type has no such argument.
	Text, Base64, CopyOf string
}

var localFile = Writer{Path: "filename", Text: "content", Base64: "content_base64", CopyOf: "source"}

var writers = map[Key]Writer{
	{Managed, "local_file"}:           localFile,
	{Managed, "local_sensitive_file"}: localFile,
	{Managed, "archive_file"}:         {Path: "output_path"},
	{Data, "archive_file"}:            {Path: "output_path"},
}

// WriterOf reports whether a type writes a file.
func WriterOf(mode Mode, typeName string) (Writer, bool) {
	writer, ok := writers[Key{mode, typeName}]
	return writer, ok
}
