package plan

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// clearServiceAccount makes a service account that left the manifest leave the pods too.
// The server keeps a deprecated copy in serviceAccount, which nobody owns, and would refill the name from it.
func (c *Change) clearServiceAccount() {
	if c.Action != Updated {
		return
	}
	inPod := func(field string) []string { return []string{"spec", "template", "spec", field} }
	_, wanted, _ := unstructured.NestedFieldNoCopy(c.Manifest.Object, inPod("serviceAccountName")...)
	live, _, _ := unstructured.NestedString(c.Live.Object, inPod("serviceAccountName")...)
	if wanted || live == "" || !c.Foreign && !owns(c.Live, inPod("serviceAccountName")...) {
		return
	}
	c.Manifest = c.Manifest.DeepCopy()
	// The live object has this shape, and so has a manifest of its kind.
	_ = unstructured.SetNestedField(c.Manifest.Object, "", inPod("serviceAccount")...)
}
