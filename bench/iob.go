//go:build linux

package main

import (
	"context"
	"errors"
)

func (b *bench) iob(context.Context) error { return errors.ErrUnsupported }
