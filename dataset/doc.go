// Package dataset is an output folder: its shards, and the manifest that lists
// them. The manifest is written last, so a folder that has one is complete.
//
// [Open] reads a folder, and [Merge] makes one of others. A path may be local, or
// start with gs:// or s3://.
//
// A pipeline writes a folder with the steps of package transforms. Before it runs, [Lock] keeps
// other writers out, and [Begin] readies the folder and finds what can be resumed.
//
// Package [manifest] has the types of the manifest, and docs/formats.md specifies the files.
package dataset
