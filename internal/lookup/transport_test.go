package lookup

import "testing"

func TestWhichHostsAreRefused(t *testing.T) {
	for host, refused := range map[string]bool{
		"169.254.0.1": true, "::ffff:169.254.0.1": true, "fe80::1%eth0": true, "Metadata.Google.Internal.": true,
		"127.0.0.1": false, "10.0.0.7": false, "hub.example": false,
	} {
		if got := refuseMetadata(host) != nil; got != refused {
			t.Errorf("%s: refused is %t", host, got)
		}
	}
}
