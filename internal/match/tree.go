package match

import "slices"

type nodeKind uint8

const (
	charNode      nodeKind = iota // one member of set
	sequenceNode                  // subs in turn; with none, the empty string
	choiceNode                    // the first of subs that leads to a match
	repeatNode                    // subs[0], from min to max times
	textStartNode                 // ^ and \A
	textEndNode                   // \Z
	dollarNode                    // the end of the text, or just before its final newline
	aheadNode                     // look-ahead for subs[0]
	behindNode                    // look-behind for subs[0]
)

const unbounded = -1

// A node is part of a parsed pattern. Nodes are shared and never changed.
type node struct {
	kind     nodeKind
	set      charSet
	subs     []*node
	min, max int
	lazy     bool // of a repeat
	negated  bool // of look-around
}

// One node stands for each anchor, so that a step asks about it only once.
var (
	textStart = &node{kind: textStartNode}
	textEnd   = &node{kind: textEndNode}
	dollar    = &node{kind: dollarNode}
)

func sequence(subs ...*node) *node { return &node{kind: sequenceNode, subs: subs} }

func choice(subs ...*node) *node { return &node{kind: choiceNode, subs: subs} }

func lookAround(kind nodeKind, negated bool, sub *node) *node {
	return &node{kind: kind, negated: negated, subs: []*node{sub}}
}

func every(nodes []*node, holds func(*node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !holds(n) })
}

// beginsAtStart reports whether every match must begin at the start of the text.
func (n *node) beginsAtStart() bool {
	switch n.kind {
	case sequenceNode:
		return len(n.subs) > 0 && n.subs[0].beginsAtStart()
	case choiceNode:
		return every(n.subs, (*node).beginsAtStart)
	default:
		return n == textStart
	}
}

// finishesAtEnd reports whether every match must finish at $ or \Z.
func (n *node) finishesAtEnd() bool {
	switch n.kind {
	case sequenceNode:
		return len(n.subs) > 0 && n.subs[len(n.subs)-1].finishesAtEnd()
	case choiceNode:
		return every(n.subs, (*node).finishesAtEnd)
	default:
		return n == textEnd || n == dollar
	}
}

// canBeEmpty reports whether the node might match without consuming anything.
func (n *node) canBeEmpty() bool {
	switch n.kind {
	case charNode:
		return false
	case sequenceNode:
		return every(n.subs, (*node).canBeEmpty)
	case choiceNode:
		return slices.ContainsFunc(n.subs, (*node).canBeEmpty)
	case repeatNode:
		return n.min == 0 || n.subs[0].canBeEmpty()
	default:
		return true
	}
}
