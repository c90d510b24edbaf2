//go:build linux

package main

import (
	"context"
	"errors"
)

func (b *bench) search(context.Context) error { return errors.ErrUnsupported }
