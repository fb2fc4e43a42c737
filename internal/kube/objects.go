package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// ApplyOptions vary an apply or a patch.
type ApplyOptions struct {
	DryRun bool
	// Force takes fields from their other managers.
	Force bool
}

// Get reads one object.
func (c *Client) Get(ctx context.Context, namespace string, ref bundle.Ref) (*unstructured.Unstructured, error) {
	request, _, err := c.request(http.MethodGet, namespace, ref)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	return object, decode(ctx, request.Name(ref.Name), &object.Object)
}

// List reads the objects of a kind that match selector, which may be empty.
func (c *Client) List(ctx context.Context, namespace, kindName, selector string) ([]*unstructured.Unstructured, error) {
	request, kind, err := c.request(http.MethodGet, namespace, bundle.Ref{Kind: kindName})
	if err != nil {
		return nil, err
	}
	if selector != "" {
		request.Param("labelSelector", selector)
	}
	var list struct {
		Items []map[string]any `json:"items"`
	}
	if err := decode(ctx, request, &list); err != nil {
		return nil, err
	}
	bareKind, _ := bundle.Ref{Kind: kindName}.KindAndGroup()
	objects := make([]*unstructured.Unstructured, len(list.Items))
	for i, item := range list.Items {
		objects[i] = &unstructured.Unstructured{Object: item}
		objects[i].SetGroupVersionKind(kind.Resource.GroupVersion().WithKind(bareKind))
	}
	return objects, nil
}

// Apply makes a server-side apply and returns the object as the server has, or would have, it.
func (c *Client) Apply(ctx context.Context, namespace string, manifest *unstructured.Unstructured, options ApplyOptions) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(manifest.Object)
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, namespace, bundle.RefOf(manifest), types.ApplyYAMLPatchType, body, options)
}

// Patch sends a patch of any type, under our field manager's name.
func (c *Client) Patch(ctx context.Context, namespace string, ref bundle.Ref, patchType types.PatchType, body []byte, options ApplyOptions) (*unstructured.Unstructured, error) {
	request, _, err := c.request(http.MethodPatch, namespace, ref)
	if err != nil {
		return nil, err
	}
	request.Name(ref.Name).SetHeader("Content-Type", string(patchType)).Param("fieldManager", FieldManager).Body(body)
	if ref.Kind == kinds.Secret {
		// A webhook's warning may quote the values.
		request.WarningHandler(rest.NoWarnings{})
	}
	if options.DryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	if patchType == types.ApplyYAMLPatchType {
		// An apply refuses unknown fields anyway. The default only has the server parse the body again, for repeated keys.
		request.Param("fieldValidation", metav1.FieldValidationIgnore)
	}
	if options.Force {
		request.Param("force", "true")
	}
	object := &unstructured.Unstructured{}
	if err := decode(ctx, request, &object.Object); err != nil {
		return nil, err
	}
	return object, nil
}

// Delete removes exactly the object that was read: one that is gone, or was made anew since, is left alone.
func (c *Client) Delete(ctx context.Context, live *unstructured.Unstructured, dependents metav1.DeletionPropagation) error {
	request, _, err := c.request(http.MethodDelete, live.GetNamespace(), bundle.RefOf(live))
	if err != nil {
		return err
	}
	body, err := json.Marshal(metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: &dependents,
	})
	if err != nil {
		return err
	}
	err = request.Name(live.GetName()).SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx).Error()
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (c *Client) request(verb, namespace string, ref bundle.Ref) (*rest.Request, kinds.Kind, error) {
	catalog := c.catalog.get()
	kind := catalog.Kind(ref.Kind)
	if !kind.Known() {
		return nil, kind, fmt.Errorf("the cluster does not serve the kind %s", ref.Kind)
	}
	return c.Core.RESTClient().Verb(verb).
		AbsPath(apiRoot(kind.Resource.Group), kind.Resource.Group, cmp.Or(catalog.versions[ref], kind.Resource.Version)).
		NamespaceIfScoped(namespace, !kind.ClusterScoped).
		Resource(kind.Resource.Resource).
		SetHeader("Accept", runtime.ContentTypeJSON), kind, nil
}

// decode parses the answer once, where the dynamic client takes three passes.
// It asks again if the connection broke inside the body, which the transport cannot see.
func decode(ctx context.Context, request *rest.Request, into any) error {
	cutShort := func(err error) bool {
		var unreachable *UnreachableError
		return !errors.As(err, &unreachable) && (errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsConnectionReset(err))
	}
	return retry.OnError(retry.DefaultBackoff, cutShort, func() error {
		result := request.Do(ctx)
		if err := result.Error(); err != nil {
			return err
		}
		body, _ := result.Raw()
		return utiljson.Unmarshal(body, into)
	})
}
