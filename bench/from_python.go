//go:build linux

package main

import (
	"context"
	"errors"
)

func (b *bench) fromPython(context.Context) error { return errors.ErrUnsupported }
