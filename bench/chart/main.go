// Command chart draws the rows of docs/reference/performance.md that libsecp256k1
// has too, so that each figure is typed once.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
)

//go:generate go run .

const (
	page    = "../../docs/reference/performance.md"
	picture = "../../docs/reference/performance.svg"

	width, labelWidth, yardstickWidth = 620, 170, 380
	top, rowHeight                    = 48, 22
)

// tableRow takes the name and the ratio of a row whose yardstick is the same operation.
var tableRow = regexp.MustCompile("(?m)^\\| `([a-z0-9/-]+)` \\|.*\\| same, [^|]+\\| ([0-9.]+) \\|$")

type row struct {
	name  string
	ratio float64
}

func main() {
	text, err := os.ReadFile(page)
	if err != nil {
		log.Fatal(err)
	}
	rows, err := parse(string(text))
	if err == nil {
		err = os.WriteFile(picture, draw(rows), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parse(text string) (rows []row, err error) {
	for _, cells := range tableRow.FindAllStringSubmatch(text, -1) {
		ratio, err := strconv.ParseFloat(cells[2], 64)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{cells[1], ratio})
	}
	if len(rows) == 0 {
		return nil, errors.New("the page has no row that is compared with the same operation")
	}
	return rows, nil
}

func draw(rows []row) []byte {
	var svg bytes.Buffer
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := top + len(rows)*rowHeight
	add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="13" fill="#222">`, width, bottom+12)
	add(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	add(`<text x="8" y="20">Tutti's time divided by libsecp256k1's; shorter is faster.</text>`)
	add(`<text x="%d" y="%d" text-anchor="middle">libsecp256k1</text>`, labelWidth+yardstickWidth, top-8)
	for i, r := range rows {
		y, length := top+i*rowHeight, r.ratio*yardstickWidth
		add(`<text x="8" y="%d">%s</text>`, y+14, r.name)
		add(`<rect x="%d" y="%d" width="%.0f" height="16" fill="#7fb2d9"/>`, labelWidth, y+2, length)
		add(`<text x="%.0f" y="%d">%.2f</text>`, labelWidth+length+6, y+14, r.ratio)
	}
	add(`<path d="M%d %d V%d" stroke="#222"/>`, labelWidth+yardstickWidth, top-3, bottom)
	add(`</svg>`)
	return svg.Bytes()
}
