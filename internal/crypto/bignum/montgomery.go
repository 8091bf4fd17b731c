package bignum

// A workspace is one goroutine's memory for arithmetic in Montgomery form, where
// x is held as any number below R that is congruent to x·R.
type workspace struct {
	*Modulus
	product, entry []uint64
	allocated      [][]uint64
}

func (m *Modulus) newWorkspace() *workspace {
	w := &workspace{Modulus: m, allocated: make([][]uint64, 0, 8)}
	w.product, w.entry = w.allocate(2), w.allocate(1)
	return w
}

// allocate returns room for count numbers, which erase will overwrite.
func (w *workspace) allocate(count int) []uint64 {
	limbs := make([]uint64, count*len(w.padded))
	w.allocated = append(w.allocated, limbs)
	return limbs
}

func (w *workspace) erase() {
	for _, limbs := range w.allocated {
		clear(limbs)
	}
}

// own copies x, which is below R, at the kernels' length.
func (w *workspace) own(x Nat) []uint64 {
	z := w.allocate(1)
	copy(z, x.limbs)
	return z
}

func (w *workspace) at(table []uint64, i int) []uint64 {
	return table[i*len(w.padded):][:len(w.padded)]
}

func (w *workspace) mul(z, x, y []uint64) {
	multiply(w.product, x, y)
	reduce(z, w.product, w.padded, w.inverse)
}

func (w *workspace) square(z, x []uint64) {
	square(w.product, x)
	reduce(z, w.product, w.padded, w.inverse)
}

// mulByEntry multiplies z by the entry of table at a secret index.
func (w *workspace) mulByEntry(z, table []uint64, index uint64) {
	lookUp(w.entry, table, index)
	w.mul(z, z, w.entry)
}

// enter puts x in Montgomery form.
func (w *workspace) enter(x Nat) []uint64 {
	if len(x.limbs) > len(w.padded) {
		x = w.Reduce(x)
		defer x.Erase()
	}
	z := w.own(x)
	w.mul(z, z, w.rSquared)
	return z
}

func (w *workspace) one() []uint64 {
	z := w.allocate(1)
	w.divideByR(z, w.rSquared)
	return z
}

// leave takes x out of Montgomery form.
func (w *workspace) leave(x []uint64) Nat {
	w.divideByR(w.entry, x)
	return w.canonical(w.entry)
}

// divideByR gives a result of at most m.
func (w *workspace) divideByR(z, x []uint64) {
	clear(w.product[copy(w.product, x):])
	reduce(z, w.product, w.padded, w.inverse)
}

// canonical returns x mod m for x below 2m, and destroys x.
func (w *workspace) canonical(x []uint64) Nat {
	addIf(Choice(subtractIf(1, x, w.padded)), x, w.padded)
	return Nat{x}.Truncate(w.bitLen)
}

// equals reports whether x is the Montgomery form of plain, where 0 < plain < m.
func (w *workspace) equals(x []uint64, plain Nat) Choice {
	w.divideByR(w.entry, x)
	return Nat{w.entry}.Equal(plain)
}
