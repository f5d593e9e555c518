package helm

import (
	"bytes"
	"slices"
)

// randomFunctions give another result on each call.
var randomFunctions = []string{
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4", "htpasswd", "bcrypt", "encryptAES",
	"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// dateFunctions take the present for an argument that is no time.
var dateFunctions = []string{"date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone"}

// laterNow stands for now in a second render. Every part of that time differs, from the year to
// the second. Its quotes may stand in a YAML string of either style.
const laterNow = "(now|dateModify `9613h7m11s`)"

// calls says which functions the templates of a text call.
type calls struct {
	random, now, tpl bool
	// clock is set for a reading of the time that laterNow does not change.
	clock bool
}

// scan notes the calls in a text's actions, and returns the text with laterNow for each now.
func (c *calls) scan(text []byte) []byte {
	var nows []int
	for at := 0; ; {
		start := bytes.Index(text[at:], []byte("{{"))
		if start < 0 {
			break
		}
		at = c.scanAction(text, at+start+len("{{"), &nows)
	}
	if len(nows) == 0 {
		return text
	}
	c.now = true
	var later []byte
	from := 0
	for _, at := range nows {
		later, from = append(append(later, text[from:at]...), laterNow...), at+len("now")
	}
	return append(later, text[from:]...)
}

// scanAction reads to the end of the action that starts at an offset, and returns the offset after it.
func (c *calls) scanAction(text []byte, at int, nows *[]int) int {
	before, dated := len(*nows), false
	for at < len(text) && !bytes.HasPrefix(text[at:], []byte("}}")) {
		end := tokenEnd(text, at)
		switch token := string(text[at:end]); {
		case token == "now":
			*nows = append(*nows, at)
		case token == "tpl":
			c.tpl = true
		case token == "ago":
			c.clock = true
		case slices.Contains(dateFunctions, token):
			dated = true
		case slices.Contains(randomFunctions, token):
			c.random = true
		case token[0] == '"' || token[0] == '`':
			// A string may be a template for tpl.
			var inner calls
			inner.scan(text[at+1 : end])
			c.random, c.clock = c.random || inner.random, c.clock || inner.clock || inner.now
		}
		at = end
	}
	c.clock = c.clock || (dated && len(*nows) == before)
	return at
}

// tokenEnd returns the end of a comment, a string, a name with the dot or dollar before it, or else of one byte.
func tokenEnd(text []byte, at int) int {
	after := func(skip int, closer string) int {
		if i := bytes.Index(text[at+skip:], []byte(closer)); i >= 0 {
			return at + skip + i + len(closer)
		}
		return len(text)
	}
	end := at + 1
	switch first := text[at]; {
	case bytes.HasPrefix(text[at:], []byte("/*")):
		return after(2, "*/")
	case first == '`':
		return after(1, "`")
	case first == '\\':
		// In a YAML string, a template's quotes are escaped.
		end++
	case first == '"':
		for ; end < len(text) && text[end] != '"' && text[end] != '\n'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end++
	case first == '.' || first == '$' || isNameByte(first):
		for end < len(text) && isNameByte(text[end]) {
			end++
		}
	}
	return min(end, len(text))
}

func isNameByte(b byte) bool {
	return b == '_' || ('0' <= b && b <= '9') || ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z')
}
