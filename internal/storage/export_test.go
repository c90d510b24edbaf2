package storage

// StallLimit is shortened by a test.
var StallLimit = &stallLimit
