// Package layout holds the tests of the tree's shape: what the public packages
// export, and which way imports run.
package layout
