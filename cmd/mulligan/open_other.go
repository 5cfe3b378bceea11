//go:build !unix

package main

import "os"

func openLog(name string) (*os.File, error) { return os.Open(name) }
