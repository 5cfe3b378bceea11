package match

import (
	"encoding/binary"
	"math/bits"
)

const (
	filterBits    = 16
	multiplier    = 0x9e3779b1
	tagMultiplier = 0x45ebca6b
)

// filter tells quickly of most 4-grams that they were not added.
type filter struct {
	slots []uint8 // zero where no gram hashes
	fold  uint32  // is set in every gram: caseBits32, or 0 if few literals ignore case
	shift uint32  // takes a hash to its slot
}

func newFilter(grams int, fold uint32) filter {
	size := min(max(bits.Len(uint(grams))+7, 11), filterBits)
	return filter{make([]uint8, 1<<size), fold, uint32(32 - size)}
}

func hash(gram uint32) uint32 { return gram * multiplier }

func (f *filter) slot(gram uint32) *uint8 { return &f.slots[hash(gram)>>(f.shift&31)] }

// tag is the bit that a gram sets in its slot. It tells most chance hits from true ones.
func tag(gram uint32) uint8 { return 1 << (gram * tagMultiplier >> 29) }

func (f *filter) mayHold(gram uint32) bool { return *f.slot(gram)&tag(gram) != 0 }

// skip goes on by even distances, and returns a place before which the filter holds no gram.
func (f *filter) skip(text []byte, from int) int {
	fold := uint64(f.fold) * (1<<32 + 1)
	probe := func(bytes []byte) uint8 {
		grams := binary.LittleEndian.Uint64(bytes) | fold
		return *f.slot(uint32(grams)) | *f.slot(uint32(grams >> 32))
	}
	for ; from+18 <= len(text); from += 16 {
		if b := text[from : from+18 : from+18]; probe(b)|probe(b[2:])|probe(b[8:])|probe(b[10:]) != 0 {
			break
		}
	}
	for from+4 <= len(text) && *f.slot(binary.LittleEndian.Uint32(text[from:]) | f.fold) == 0 {
		from += 2
	}
	return from
}
