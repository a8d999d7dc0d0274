// Package sample has a field of every shape that codecgen supports.
package sample

//go:generate go run ../.. everything priced

import (
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/codec"
)

type (
	colour string
	grid   [2][]int8
)

type embedded struct {
	Inner string `json:"inner,omitempty"`
}

type node struct {
	Next     *node  `json:"next"`
	Children []node `json:"children,omitzero"`
}

type everything struct {
	embedded
	Untagged  bool
	Skipped   int                       `json:"-"`
	Small     uint16                    `json:"small,omitempty"`
	Single    float32                   `json:"größe"`
	Colour    colour                    `json:"colour,omitzero"`
	Grid      grid                      `json:"grid,omitzero"`
	Span      abi.Span                  `json:"span,omitzero"`
	Maps      map[colour]map[string]int `json:"maps"`
	Nodes     map[string]node           `json:"nodes,omitempty"`
	Pointers  []*float64                `json:"pointers"`
	Tree      node                      `json:"tree,omitzero"`
	Anonymous struct{ A, B int }        `json:"anonymous,omitempty"`
	Foreign   []abi.Hit                 `json:"foreign"`
	When      time.Time                 `json:"when,omitzero"`
	Until     *time.Time                `json:"until,omitzero"`
	Wait      time.Duration             `json:"wait"`
}

type priced struct {
	Price codec.Number `json:"price"`
	Span  abi.Span     `json:"span"`
}
