//go:build !unix

package project

import "io/fs"

func checkOwner(string, fs.FileInfo) error { return nil }
