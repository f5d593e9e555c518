package diag

// Color is an ANSI style.
type Color string

// The styles in use.
const (
	Bold   Color = "1"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// Palette says whether output is coloured.
type Palette bool

// Paint returns the text in a colour, if the palette is on.
func (p Palette) Paint(color Color, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}
