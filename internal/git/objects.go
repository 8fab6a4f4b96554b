package git

import (
	"bufio"
	"bytes"
	"crypto/sha1" //nolint:gosec // git names objects by it
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"tfknown-ls/internal/files"
)

var errNoObject = errors.New("the repository does not have it")

// object returns the id and the content of what a name such as HEAD^{tree} stands for.
func (r *repository) object(name string) (id string, content []byte, err error) {
	if strings.ContainsAny(name, "\r\n") {
		return "", nil, errNoObject
	}
	failure := r.objects.ask(name+"\n", func(answer *bufio.Reader) error {
		header, readErr := answer.ReadString('\n')
		if readErr != nil {
			return readErr
		}
		var kind string
		var size int64
		if _, scanErr := fmt.Sscanf(header, "%s %s %d\n", &id, &kind, &size); scanErr != nil {
			err = errNoObject
			return nil //nolint:nilerr // git answered that the object is missing, and can still be asked for others
		}
		if size > files.MaxFileSize {
			return files.TooLarge(files.MaxFileSize)
		}
		content = make([]byte, size+1) // a line ending follows it
		_, readErr = io.ReadFull(answer, content)
		content = content[:size]
		return readErr
	})
	if err = errors.Join(failure, err); err != nil {
		return "", nil, err
	}
	return id, content, nil
}

// commit returns the id of the commit that a revision names, or "".
func (r *repository) commit(revision string) string {
	id, _, _ := r.object(revision + "^{commit}")
	return id
}

// parents lists those that a commit records, which a shallow clone need not have.
func (r *repository) parents(revision string) []string {
	_, content, _ := r.object(revision + "^{commit}")
	header, _, _ := strings.Cut(string(content), "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if id, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, id)
		}
	}
	return parents
}

// The modes of the items of a tree object that are not regular files.
const (
	modeFolder    = "40000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// item is an entry of a tree object.
type item struct{ name, mode, id string }

func compareItems(a, b item) int { return strings.Compare(a.name, b.name) }

func (i item) isFolder() bool { return i.mode == modeFolder || i.mode == modeSubmodule }

// items lists a tree object, or the top of a commit, by name.
func (r *repository) items(name string) ([]item, error) {
	id, content, err := r.object(name + "^{tree}")
	if err != nil {
		return nil, err
	}
	var items []item
	for idLength := len(id) / 2; len(content) > 0; {
		head, rest, _ := bytes.Cut(content, []byte{0})
		if len(rest) < idLength {
			return nil, errors.New("a tree object is corrupt")
		}
		mode, name, _ := strings.Cut(string(head), " ")
		items, content = append(items, item{name, mode, hex.EncodeToString(rest[:idLength])}), rest[idLength:]
	}
	slices.SortFunc(items, compareItems)
	return items, nil
}

// isBlob reports whether content is that of the blob with an id.
func isBlob(content []byte, id string) bool {
	hash := sha1.New() //nolint:gosec // git names objects by it
	if len(id) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil)) == id
}

// isIgnored reports whether the ignore files exclude a path, which is relative to the top.
func (r *repository) isIgnored(path string) bool {
	// The answer is the ignore file, the line, the pattern and the path. Without ./ a colon would be magic.
	answer, err := r.ignores.fields("./"+path, 4)
	return err == nil && answer[2] != "" && !strings.HasPrefix(answer[2], "!")
}

// rewritingAttributes make a checkout write something else than the blob, as Git LFS and git-crypt do.
var rewritingAttributes = []string{"filter", "ident", "working-tree-encoding"}

// isRewritten reports whether a path has any of the rewritingAttributes.
func (r *repository) isRewritten(path string) bool {
	// The answer is the path, the attribute and its value, for each attribute.
	answer, _ := r.attributes.fields(path, 3*len(rewritingAttributes))
	for attribute := range slices.Chunk(answer, 3) {
		if attribute[2] != "unspecified" && attribute[2] != "unset" {
			return true
		}
	}
	return false
}

// fields asks a server that ends each question, and each field of its answers, with a zero byte.
func (s *server) fields(question string, n int) ([]string, error) {
	fields := make([]string, n)
	err := s.ask(question+"\x00", func(answer *bufio.Reader) error {
		for i := range fields {
			field, err := answer.ReadString(0)
			if err != nil {
				return err
			}
			fields[i] = field[:len(field)-1]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fields, nil
}

// indexEntry is a file as git's index has it. isLeftOut means that a sparse checkout keeps it off the disk.
type indexEntry struct {
	id        string
	isLeftOut bool
}

// index returns the entries of git's index by path. A submodule is one path.
func (r *repository) index() map[string]indexEntry {
	lines, _ := r.run("ls-files", "-z", "-t", "--stage") // what git cannot read counts as untracked
	index := make(map[string]indexEntry, len(lines))
	for _, line := range lines {
		// A line is the status, the mode, the id, the stage, a tab and the path.
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 4 {
			index[path] = indexEntry{fields[2], fields[0] == "S"}
		}
	}
	return index
}
