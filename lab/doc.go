// Package lab serves and exports Tutti's browser lab: a static page on which
// the library itself, compiled to WebAssembly, signs and is attacked.
//
// [Load] gets the page's files. A release binary has them inside. Any other
// program builds them once from this module's source, which needs only Go, and
// keeps them in the user's cache. The [Site] can then be served, mounted in
// another server, or exported to any static host, under any path.
//
// The lab's broken designs and attacks exist only in its WebAssembly modules.
// Importing this package links none of them.
package lab
