package main

func Example() {
	main()
	// Output:
	// the key's purpose is ballot, so it signs no payload of the kind "message"
	// alice asks to sign a ballot: [{"budget" "yes"}]
	// valid: true
}
