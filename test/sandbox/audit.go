package sandbox

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// auditPolicy leaves out the control plane's own traffic. It keeps the RequestReceived stage because only that one is
// sure to be in the log by the time the client has its answer.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted]
rules:
- {level: Metadata, userGroups: ["` + AuditedGroup + `"]}
`

// Request is what the API server recorded about one request.
type Request struct {
	// Verb is the API verb: get, list, watch, create, update, patch, delete or deletecollection.
	Verb                                   string
	URI                                    string
	Resource, Subresource, Namespace, Name string
	// Code is the HTTP status, or zero while the request is running.
	Code int
}

// IsWrite reports whether the request tried to change the cluster. Dry runs and access reviews do not.
func (r Request) IsWrite() bool {
	switch r.Verb {
	case "create", "update", "patch", "delete", "deletecollection":
		return !strings.Contains(r.URI, "dryRun=") && !strings.HasSuffix(r.Resource, "reviews")
	}
	return false
}

func (r Request) String() string { return fmt.Sprintf("%s %s (%d)", r.Verb, r.URI, r.Code) }

// AuditLog returns the path of the API server's audit log.
func (c *Cluster) AuditLog() string { return c.path(auditFile) }

// Requests returns, in order, a user's requests that arrived while the audit log grew from one size to another.
func (c *Cluster) Requests(user string, offset, end int64) ([]Request, error) {
	if offset == end {
		return nil, nil
	}
	log, err := os.Open(c.AuditLog())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if _, err := log.Seek(offset, io.SeekStart); err != nil {
		return nil, err
	}
	var requests []Request
	positions := map[string]int{}
	byUser := fmt.Appendf(nil, `"user":{"username":%q`, user)
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return requests, nil
		} else if err != nil {
			return nil, err
		}
		arrivedInTime := offset < end
		offset += int64(len(line))
		// The offset may fall inside a line that was being written.
		if !bytes.HasPrefix(line, []byte(`{"kind":"Event"`)) || !bytes.Contains(line, byUser) {
			continue
		}
		var event struct {
			AuditID, Stage, Verb, RequestURI string
			ObjectRef                        struct{ Resource, Subresource, Namespace, Name string }
			ResponseStatus                   struct{ Code int }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		request := Request{
			Verb: event.Verb, URI: event.RequestURI, Code: event.ResponseStatus.Code,
			Resource: event.ObjectRef.Resource, Subresource: event.ObjectRef.Subresource,
			Namespace: event.ObjectRef.Namespace, Name: event.ObjectRef.Name,
		}
		if event.Stage == "RequestReceived" && arrivedInTime {
			positions[event.AuditID] = len(requests)
			requests = append(requests, request)
		} else if position, ok := positions[event.AuditID]; ok {
			requests[position] = request
		}
	}
}
