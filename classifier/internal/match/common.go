package match

import (
	"encoding/binary"
	"strings"
	"sync"
)

// commonText is what fills build logs. Its grams make poor keys, whatever their letters.
const commonText = ` error: warning: failed passed tests test_ .test. .java:1) at org.junit. at java.base/java.lang.reflect.method.invoke( at com.` +
	` compiling building built running downloading downloaded installing checking linking collecting requirement already satisfied ` +
	` example case sample https: warning: thing: finished processing library /home/runner/work/ /build/ /builds/ /src/main/ /usr/lib/ /usr/local/ /target/ /node_modules/ /site-packages/ /.cargo/registry/ .py::test_ .py:1 .go:1 .js:1` +
	` https://github.com/ exception: application configuration function version component package module index request response connection ` +
	` expected not found in this scope for the type of should with from and to be is on by ... ok ..... ----- ===== _____ *****      ` +
	` [info] default value file name object class using used time: ms) [ 10%] success string return instance context server client extract validate property `

const commonestText = " test tests error failed tion "

var commonGrams = sync.OnceValue(func() (grams *[1 << filterBits / 8]uint8) {
	grams = new([1 << filterBits / 8]uint8)
	for i := 0; i+4 <= len(commonText); i++ {
		at := hash(gramAt(commonText, i)|caseBits32) >> (32 - filterBits)
		grams[at/8] |= 1 << (at % 8)
	}
	return grams
})

// commonness guesses how often a gram occurs in a log.
func commonness(gram uint32) int {
	n := weight(byte(gram)) * weight(byte(gram>>8)) * weight(byte(gram>>16)) * weight(byte(gram>>24))
	if at := hash(gram) >> (32 - filterBits); commonGrams()[at/8]&(1<<(at%8)) != 0 {
		if strings.Contains(commonestText, string(binary.LittleEndian.AppendUint32(nil, gram))) {
			return 50_000
		}
		return 10_000 + n
	}
	return n
}
