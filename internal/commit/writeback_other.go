//go:build !linux

package commit

import "os"

func startWriteback(*os.File) {}
