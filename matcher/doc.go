// Package matcher finds phrases and spaCy's token patterns in tokenized documents, and sets entities as spaCy's EntityRuler does.
//
// [Parse] reads the EntityRuler's JSON Lines, and [Patterns.Compile] makes a [Matcher] of them. It works in four stages:
//
//  1. Each condition, such as "LOWER is one of these", is decided once for each distinct word. The conditions
//     that a token meets are its class, so a document becomes a list of numbers.
//  2. The tokens at which a match may start are marked. A pattern that needs a certain word is looked for only around that.
//  3. All the patterns form one tree, in which they share their beginnings. It is walked from each marked token.
//     Tests such as IS_ALPHA let many patterns go on at once, so those run as a deterministic automaton, which is
//     made as the text calls for it. The few nodes that lie past a rare word are followed one by one.
//  4. A run of * or + can reach the end of the document from every token, which would take quadratic time.
//     So a long walk leaves checkpoints that say what lies ahead, and later walks stop at them.
package matcher
