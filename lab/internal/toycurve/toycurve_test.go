package toycurve

import (
	"slices"
	"testing"
)

func equal(p, q *Point) bool { return p == q || p != nil && q != nil && *p == *q }

func group() []*Point {
	all := []*Point{nil}
	for _, p := range Points() {
		all = append(all, &p)
	}
	return all
}

func TestThereAre126PointsAndInfinity(t *testing.T) {
	if n := len(group()); n != 127 {
		t.Fatalf("%d elements", n)
	}
	for _, p := range Points() {
		if x, y := p[0], p[1]; (y*y-x*x*x-7)%127 != 0 {
			t.Errorf("%v is off the curve", p)
		}
	}
}

func TestGroupLaws(t *testing.T) {
	all := group()
	var table [Order][Order]int
	for i, p := range all {
		for j, q := range all {
			sum := Add(p, q)
			if table[i][j] = slices.IndexFunc(all, func(r *Point) bool { return equal(r, sum) }); table[i][j] < 0 {
				t.Fatalf("%v + %v leaves the curve", p, q)
			}
		}
	}
	for i, p := range all {
		if table[i][0] != i || p != nil && Add(p, &Point{p[0], Prime - p[1]}) != nil {
			t.Fatalf("identity or inverse fails for %v", p)
		}
		for j := range all {
			for k := range all {
				if table[i][j] != table[j][i] || table[table[i][j]][k] != table[i][table[j][k]] {
					t.Fatalf("the order of additions matters for %v, %v and %v", p, all[j], all[k])
				}
			}
		}
	}
}

func TestGeneratorVisitsEveryPoint(t *testing.T) {
	visited := map[Point]bool{}
	var walk *Point
	for k := 1; k < Order; k++ {
		if walk = Add(walk, Generator()); walk == nil || !equal(walk, Times(k, Generator())) {
			t.Fatalf("%d·G is %v", k, walk)
		}
		visited[*walk] = true
	}
	if len(visited) != 126 || Add(walk, Generator()) != nil || *Generator() != Points()[0] {
		t.Fatalf("visited %d points, ending at %v", len(visited), walk)
	}
	for _, p := range group() {
		if Times(Order, p) != nil || Times(0, p) != nil {
			t.Errorf("127 or 0 times %v is finite", p)
		}
	}
}
