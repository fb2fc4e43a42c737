package lookup

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

var errMetadata = errors.New("that address is a cloud's metadata service, which is never asked")

// Transport reaches any host but a cloud's metadata service: a stack file names the hosts, and may come from anybody.
func Transport() http.RoundTripper {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		host, _, _ := net.SplitHostPort(address)
		return refuseMetadata(host)
	}}
	return guarded{&http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: dialer.DialContext, ForceAttemptHTTP2: true}}
}

// guarded looks at the URL too, since behind a proxy the dialer sees only the proxy.
type guarded struct{ next http.RoundTripper }

func (g guarded) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := refuseMetadata(request.URL.Hostname()); err != nil {
		return nil, err
	}
	return g.next.RoundTrip(request)
}

func refuseMetadata(host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		if address = address.Unmap().WithZone(""); address.IsLinkLocalUnicast() {
			return errMetadata
		}
		host = address.String()
	}
	others := []string{"metadata.google.internal", "fd00:ec2::254", "fd20:ce::254", "100.100.100.200"}
	if slices.Contains(others, strings.TrimSuffix(strings.ToLower(host), ".")) {
		return errMetadata
	}
	return nil
}

// NoAnswer words a failed request to a host. It leaves out the URL, which may hold a credential.
func NoAnswer(host string, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s gave no answer in time", host)
	}
	if inner, ok := errors.AsType[*net.OpError](err); ok {
		err = inner.Err
	} else if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("%s cannot be reached: its name does not resolve", host)
	}
	return fmt.Errorf("%s cannot be reached: %w", host, err)
}
