package match

import "sync"

// commonText is what fills build logs, the commonest first. Its grams make poor keys, whatever their letters.
const commonText = ` in the test to tests of tion for build Compiling example version .py::test_ .py::Test .java:1) at org.junit. at java.base/java.lang.reflect.method.invoke( at com.` +
	` Test with the not objects from and /home/runner/work/ /usr/lib/ /src/main/ file type https://github.com/ remote: info Compiling packages name time` +
	` not found warning: error: ERROR elapsed .py:1 .go:1 .js:1 --> ... ok ..... ----- ===== _____ *****      => ed: er: ed, es, ing f ing p ing t ing i ing from` +
	` [INFO] ubuntu core config linux default command cache client node Tests checking dist server function index value this Downloaded Downloading python` +
	` /target/ /node_modules/ /site-packages/ /.cargo/registry/ /usr/local/ /builds/ common local user found root Users include main path util start Data` +
	` failed passed Receiving Resolving process result install json Using Type group files empty only code repo check line seconds PASS PASSED library windows false` +
	` Executed Executing Installing backend debug directory data class should create link Running system true null Error: ERROR find started read request compiler export` +
	` internal work format init size when Build property plugin Setting feature source using status Default Task standard Unpacking Check session` +
	` Exception: exception: method DEBUG connection Preparing parent Version master query string runtime stream list registry done match installed` +
	` Time: Time elapsed System execute module warn parallel versions private dependency previously platform update localhost Object because skipped SKIP` +
	` case concurrent must remove auth example service ignored reason building return docker archive finished after File String deprecated write context` +
	` table able reset will authentication Thread resource that close Content continue suite enabled message Array metadata support mode Skipping such` +
	` project which warnings Could Collecting starting filter level block stack call Server terminated Reading static STATIC Cannot cannot Result` +
	` errors Errors: Failures: 0, invalid running password model count without output reports repository global header import channel script used address` +
	` information Checking whether options response unknown Requirement already satisfied application configuration component expected in this scope` +
	` of to be is on by ms) [ 10%] success instance extract validate struct large signature multi buffer undefined final while child Some Assert assert` +
	` WARNING: automatically definition properties target reference optimizer extern parser overflow was available Waiting cached schedule TIME -Werror -Wall : cannot `

const commonBits = 15

// ranks has, by hash, how early in commonText a gram comes: as it stands, and with its case bits set.
var ranks = sync.OnceValue(func() *[1 << commonBits]uint8 {
	ranks := new([1 << commonBits]uint8)
	for i := len(commonText) - 4; i >= 0; i-- {
		gram, rank := gramAt(commonText, i), uint8(1+250*40/(40+i))
		ranks[hash(gram)>>(32-commonBits)], ranks[hash(gram|caseBits32)>>(32-commonBits)] = rank, rank
	}
	return ranks
})

var weights = func() (weights [256]uint8) {
	for b := range weights {
		weights[b] = 2
	}
	for _, b := range " lcdp./-=0" {
		weights[b] = 4
	}
	for _, b := range "etoainsr" {
		weights[b] = 6
	}
	return weights
}()

func weight(b byte) int { return int(weights[b]) }

// commonness guesses how often a gram occurs in a log.
func commonness(gram uint32) int {
	const spaces = caseBits32 >> 8
	if gram&0xffffff == spaces || gram>>8 == spaces {
		return 100_000
	}
	return weight(byte(gram))*weight(byte(gram>>8))*weight(byte(gram>>16))*weight(byte(gram>>24)) + 1000*int(ranks()[hash(gram)>>(32-commonBits)])
}

// commonness guesses how often a literal occurs in a log.
func (l literal) commonness() int {
	const anywhere = 1 << 24
	filing := 20 // each literal also costs room, and chance hits
	var fold uint32
	if l.fold {
		fold = caseBits32
	}
	switch {
	case len(l.text) < minLiteral:
		return anywhere >> len(l.text)
	case len(l.text) == minLiteral && l.text[0]-'0' < 10:
		return 500
	case len(l.text) == minLiteral:
		return 20_000
	}
	least := anywhere
	if len(l.text) == 4 { // it is filed with every byte that may stand before it
		filing += 2000
	}
	for i := 0; i+4 <= len(l.text); i++ {
		least = min(least, commonness(gramAt(l.text, i)|fold))
	}
	return filing + least*16/(len(l.text)*len(l.text))
}
