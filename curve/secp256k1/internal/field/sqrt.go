package field

// Lanes is how many square roots [Sqrt] takes at once. One chain of squarings
// leaves the multiplier idle while it waits for carries; others fill the gaps.
const Lanes = 4

// sqrtChain is an addition chain for (p+1)/4, which in binary is 223 ones, a
// zero, 22 ones, four zeros, two ones and two zeros. Each link squares the
// running power, then multiplies it by the result of an earlier link, where
// link 0 is the input. The comments count the leading ones reached.
var sqrtChain = [...]struct{ squarings, link int }{
	1:  {1, 0},  // 2
	2:  {1, 0},  // 3
	3:  {3, 2},  // 6
	4:  {3, 2},  // 9
	5:  {2, 1},  // 11
	6:  {11, 5}, // 22
	7:  {22, 6}, // 44
	8:  {44, 7}, // 88
	9:  {88, 8}, // 176
	10: {44, 7}, // 220
	11: {3, 2},  // 223
	12: {23, 6},
	13: {6, 1},
}

// Sqrt replaces each of at most [Lanes] elements by its power (p+1)/4. Where
// the element was a square, isSquare is 1 and that power is its root: the one
// of the two that is itself a square.
func Sqrt(elements []Element) (isSquare [Lanes]uint64) {
	var links [len(sqrtChain)][Lanes]Element
	copy(links[0][:], elements)
	for i := 1; i < len(sqrtChain); i++ {
		squareTimes(elements, sqrtChain[i].squarings)
		for lane := range elements {
			elements[lane].Mul(&elements[lane], &links[sqrtChain[i].link][lane])
			links[i][lane] = elements[lane]
		}
	}
	squareTimes(elements, 2)
	for lane := range elements {
		var square Element
		square.Square(&elements[lane])
		isSquare[lane] = square.Equal(&links[0][lane])
	}
	return isSquare
}
