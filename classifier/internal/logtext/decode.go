package logtext

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
)

var errArchive = errors.New("this is a zip archive: unpack it and name the logs inside")

const (
	headSize = 64

	gzipMagic, zipMagic = "\x1f\x8b\x08", "PK\x03\x04"
)

// isEncoded reports whether a log that begins like this needs decoding.
func isEncoded(start []byte) bool {
	head := start[:min(len(start), headSize)]
	return HasPrefix(head, gzipMagic) || HasPrefix(head, zipMagic) || isLittleEndian(head) || isBigEndian(head)
}

func isLittleEndian(head []byte) bool { return HasPrefix(head, "\xff\xfe") || zerosAt(head, 1) }
func isBigEndian(head []byte) bool    { return HasPrefix(head, "\xfe\xff") || zerosAt(head, 0) }

// decode undoes gzip and UTF-16, which it tells by the first bytes.
func decode(source io.Reader) (io.Reader, error) {
	head, source, err := peek(source)
	if err == nil && HasPrefix(head, gzipMagic) {
		if source, err = gzip.NewReader(source); err == nil {
			head, source, err = peek(source)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case HasPrefix(head, zipMagic):
		return nil, errArchive
	case isLittleEndian(head):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(source), nil
	case isBigEndian(head):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(source), nil
	}
	return source, nil
}

// peek returns the first bytes, and a reader that still holds them.
func peek(source io.Reader) ([]byte, io.Reader, error) {
	head := make([]byte, headSize)
	n, err := fill(source, head)
	head = head[:n]
	if errors.Is(err, io.EOF) {
		return head, bytes.NewReader(head), nil
	}
	return head, io.MultiReader(bytes.NewReader(head), source), err
}

// fill differs from io.ReadFull in keeping the source's own
// io.ErrUnexpectedEOF, a broken download, apart from the end of the log.
func fill(source io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var got int
		got, err = source.Read(buffer[n:])
		n += got
	}
	return n, err
}

// zerosAt reports whether most pairs of bytes have their only zero at this
// offset, as UTF-16 without a byte order mark does.
func zerosAt(head []byte, offset int) bool {
	pairs := 0
	for i := 0; i+1 < len(head); i += 2 {
		if head[i+offset] == 0 && head[i+1-offset] != 0 {
			pairs++
		}
	}
	return pairs > len(head)/4
}
