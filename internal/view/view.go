//go:build 386 || amd64 || arm || arm64 || loong64 || mips64le || mipsle || ppc64le || riscv64 || wasm

// Package view sees the same memory as bytes, numbers or text, without copying it.
// The files that it is used on are little-endian, so it builds only for such processors.
package view

import "unsafe"

// Bytes returns the memory of values, which must hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// As returns the whole values in data, which must be aligned for them.
func As[T any](data []byte) []T {
	count := len(data) / int(unsafe.Sizeof(*new(T)))
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), count)
}

// String returns data as text. It must not change while the text is in use.
func String(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// StringBytes returns the memory of a text, which must not be changed.
func StringBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
