// Package matcher finds phrases and spaCy's token patterns in tokenized documents, and sets entities as spaCy's EntityRuler does.
//
// [Parse] reads the EntityRuler's JSON Lines, and [Patterns.Compile] makes a [Matcher] of them. It works in three stages:
//
//  1. Each condition, such as "LOWER is one of these", is decided once for each distinct word. The conditions
//     that a token meets are its class, so a document becomes a list of numbers.
//  2. All the patterns form one tree, in which they share their beginnings. A deterministic automaton
//     runs the tree over the classes, from each token in turn. Its states are made as the text calls for them.
//  3. A run of * or + can reach the end of the document from every token, which would take quadratic time.
//     So a long walk leaves checkpoints that say what lies ahead, and later walks stop at them.
package matcher
