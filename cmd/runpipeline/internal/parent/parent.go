// Package parent notices when the program that started this one has ended.
//
// The end of standard input does not show that: a job reads none, and a fork of the
// program may hold the pipe open. Nor does Linux's parent-death signal serve, since it
// comes when the thread that started the process ends, as one of a pool does.
package parent
