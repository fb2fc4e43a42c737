package bundle

// The labels on every object and pod.
const (
	LabelManagedBy = "app.kubernetes.io/managed-by"
	// LabelPartOf holds the release's name.
	LabelPartOf = "app.kubernetes.io/part-of"
	// LabelInstance holds the component's name.
	LabelInstance = "app.kubernetes.io/instance"
	LabelName     = "app.kubernetes.io/name"
	// LabelComponent holds the role within a component, such as broker or router.
	LabelComponent = "app.kubernetes.io/component"
	LabelVersion   = "app.kubernetes.io/version"

	// AnnotationComponent holds the component of a user's own manifest, whose LabelInstance is theirs.
	AnnotationComponent = KeyPrefix + "component"

	// LabelInstanceNumber holds the number of an instance within its role.
	LabelInstanceNumber = KeyPrefix + "llm-instance"

	// Manager is the value of LabelManagedBy.
	Manager = "mlplat"
	// KeyPrefix starts the keys of our own labels and annotations.
	KeyPrefix = "mlplat.io/"
	// LabelCopy holds the name of the Copy that an object is part of.
	LabelCopy = KeyPrefix + "copy"
	// CreationPrefix starts the keys of the annotations that say what a claim template was created with.
	CreationPrefix = KeyPrefix + "created-with-"
	// AnnotationFirstSize holds the size that a claim was made with, as a StatefulSet's template does for its claims.
	AnnotationFirstSize = KeyPrefix + "first-size"
)

// Selector is the label selector for everything in a release.
func Selector(release string) string {
	return LabelManagedBy + "=" + Manager + "," + LabelPartOf + "=" + release
}

// ReleaseOf returns the release that these labels mark an object as part of, or "".
func ReleaseOf(labels map[string]string) string {
	if labels[LabelManagedBy] != Manager {
		return ""
	}
	return labels[LabelPartOf]
}
