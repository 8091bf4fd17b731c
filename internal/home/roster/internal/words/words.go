// Package words spells bytes as English words, for people to compare by voice.
package words

import "strings"

// list is part of the stored formats: a key's fingerprint must never change.
// No two words share their first four letters.
const list = `
acorn actor agent album almond amber anchor angle apple apron arrow atlas attic autumn avocado axe
bacon badger bagel bamboo banjo barrel basket beaver bicycle biscuit blanket bottle bridge bucket button buzzard
cabin cactus camel candle canyon carpet castle cello cherry chimney circus cloud cobra coffee compass cricket
daisy dancer delta denim desert diamond dinner doctor dolphin domino donkey dragon drum duck dune dwarf
eagle earth easel echo eclipse elbow elephant emerald engine envelope equator eraser evening exit expert eyebrow
fabric falcon farmer feather fence ferry fiddle finger flag flute forest fossil fountain fox frog funnel
galaxy garden gazelle geyser giant ginger giraffe glacier globe goat gold gorilla grape gravel guitar gull
hammer harbor harp hazel helmet heron hippo hockey honey horizon hotel hunter husky hyena hymn iceberg
igloo indigo ink insect island ivory jacket jaguar jasmine jelly jewel jigsaw journal judge juice jungle
kangaroo kayak kernel kettle king kitchen kiwi koala ladder lagoon lantern lemon leopard library lizard lobster
magnet mango marble meadow melon mirror monkey mosaic muffin museum napkin nectar needle nickel noodle nutmeg
oasis ocean octopus olive onion opera orange orchid ostrich otter oven oyster paddle panda parrot peach
pencil pepper piano pilot planet pocket potato pumpkin puzzle quartz queen quilt rabbit radio raven ribbon
river robot rocket ruby saddle salmon sandal scarf shadow shovel silver spider sponge statue sugar swan
table teapot temple thunder tiger timber tomato tractor trumpet tulip tunnel turtle umbrella uncle unicorn urchin
valley vanilla velvet violin volcano wagon walnut whale window winter wizard wolf yacht yellow zebra zipper
`

// Encode returns one word for each byte, with spaces between.
func Encode(data []byte) string {
	all := strings.Fields(list)
	spelled := make([]string, len(data))
	for i, b := range data {
		spelled[i] = all[b]
	}
	return strings.Join(spelled, " ")
}
