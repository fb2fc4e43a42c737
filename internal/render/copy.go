package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// CopyNameLength is the number of characters in the name of a copy.
const CopyNameLength = 6

// PodDigest sums up the long-running pods that render adds, without adding them.
func (c *Component) PodDigest(render func(*Component)) string {
	scratch := NewBuilder(c.Stack)
	render(scratch.Component(c.Name, "", c.Path))
	var templates []any
	for _, object := range scratch.bundle.Objects {
		if kinds.Of(object.Ref().Kind).RollsOut {
			// Whatever cannot be read or encoded is reported when the component itself is rendered.
			sets, _ := kinds.PodSets(object.Manifest)
			for _, set := range sets {
				templates = append(templates, set.Template)
			}
		}
	}
	encoded, _ := json.Marshal(templates)
	return digestOf(encoded)
}

func digestOf(content []byte) string {
	const length = 8
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:length])
}

// UpdateInPlace notes the digest of a component that could be updated by copies, for the day that it is.
func (c *Component) UpdateInPlace(digest string) { c.setCopy(bundle.Copy{Digest: digest}) }

// UpdateByCopies makes whatever is added from now on part of a copy: the installed one if that has these pods, or else a new one.
// A copy is named after its pods, so that a run which returns to the one that still serves finds it unchanged.
func (c *Component) UpdateByCopies(digest string) {
	installed, exists := c.Memory.Copies[c.Name]
	samePods := installed.Digest == digest || c.Memory.SameInput
	renewal := c.Memory.Renewals[c.Name]
	if installed.Name != "" && samePods && renewal == 0 {
		installed.Digest = digest
		c.setCopy(installed)
		return
	}
	next := bundle.Copy{Digest: digest, First: exists && installed.Name == "" || installed.First}
	// Pods that are just like the old may as well be found with them.
	next.Hidden = next.First && !samePods
	next.Name = digestOf(fmt.Append(nil, digest, next.Hidden, renewal))[:CopyNameLength]
	c.setCopy(next)
	if next.Hidden {
		c.Warnf(c.Path+".strategy", "changes along with the pods. To keep the new ones apart from the old, they have the label %s=%s until the next update. "+
			"If a selector of yours needs %[1]s=%[3]s, first deploy the strategy alone", bundle.LabelInstance, next.Instance(c.Name), c.Name)
	}
}

func (c *Component) setCopy(it bundle.Copy) { c.builder.bundle.Components[c.index].Copy = it }

// Copy is the one that is being rendered. It has no name unless UpdateByCopies was called.
func (c *Component) Copy() bundle.Copy { return c.builder.bundle.Components[c.index].Copy }

// CopyPrefix starts the name of each object of which every copy has its own.
func (c *Component) CopyPrefix() string {
	if name := c.Copy().Name; name != "" {
		return c.Name + "-" + name
	}
	return c.Name
}
