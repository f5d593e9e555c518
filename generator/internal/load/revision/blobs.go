package revision

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

// maxFile is the size above which the loader reads no file.
const maxFile = 128 << 20

// blob is a file's content, to be read once.
type blob struct {
	content io.Reader
	size    int64
}

func (b blob) writeTo(out *os.File) error {
	// The loader refuses such a file by its size, so a hole will do.
	if b.size > maxFile {
		return out.Truncate(b.size)
	}
	// Hiding the file's ReadFrom lets CopyN fit its buffer to a small blob.
	_, err := io.CopyN(struct{ io.Writer }{out}, b.content, b.size)
	return err
}

// eachBlob streams the entries' blobs from one git. An error of git's is a gitError.
func (r repository) eachBlob(ctx context.Context, entries []entry, visit func(entry, blob) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var ids, stderr bytes.Buffer
	for _, e := range entries {
		ids.WriteString(e.id + "\n")
	}
	cmd := r.command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = &ids, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return &gitError{"cat-file", "", err}
	}
	if err = readBlobs(bufio.NewReaderSize(stdout, 64<<10), entries, visit); err != nil {
		stop()
	}
	exit := cmd.Wait()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || (err == nil && exit != nil) {
		return &gitError{"cat-file", stderr.String(), cmp.Or(err, exit)}
	}
	return err
}

func readBlobs(stream *bufio.Reader, entries []entry, visit func(entry, blob) error) error {
	for _, e := range entries {
		header, err := stream.ReadString('\n')
		if err != nil {
			return err
		}
		size, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(header), e.id+" blob "), 10, 64)
		if err != nil {
			return &gitError{"cat-file", "", fmt.Errorf("the blob of %q is missing", e.path)}
		}
		content := &io.LimitedReader{R: stream, N: size}
		if err := visit(e, blob{content, size}); err != nil {
			return err
		}
		// A line break follows each blob.
		if _, err := io.CopyN(io.Discard, stream, content.N+1); err != nil {
			return err
		}
	}
	return nil
}
