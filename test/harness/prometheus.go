package harness

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// Series is a gauge that had one value from From until To, and was scraped every 30 seconds.
// Without a To it lasts until now.
type Series struct {
	Name     string
	Labels   map[string]string
	Value    float64
	From, To time.Time
}

// Prometheus starts a real Prometheus that has the given series, and returns its address.
func (f *Fixture) Prometheus(series ...Series) string {
	f.T.Helper()
	program, err := sandbox.Prometheus(f.T.Context(), os.Stderr)
	f.Check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.Check(err)
	address := "http://" + listener.Addr().String()
	f.Check(listener.Close())

	cmd := exec.CommandContext(f.T.Context(), program, "--config.file="+os.DevNull, "--storage.tsdb.path="+f.T.TempDir(),
		"--web.listen-address="+listener.Addr().String(), "--web.enable-remote-write-receiver", "--log.level=warn")
	cmd.Stderr = f.T.Output()
	f.Check(cmd.Start())
	f.T.Cleanup(func() { _ = cmd.Wait() })

	f.Eventually(func() error { return succeeded(http.Get(address + "/-/ready")) })
	body := bytes.NewReader(uncompressedSnappy(writeRequest(series)))
	f.Check(succeeded(http.Post(address+"/api/v1/write", "application/x-protobuf", body)))
	return address
}

func succeeded(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s", response.Status, text)
	}
	return nil
}

// writeRequest encodes a message of the remote-write protocol, which unlike a scrape can bring days of samples at once.
func writeRequest(all []Series) (request []byte) {
	// Prometheus refuses what is much older than the first sample that it gets.
	for _, series := range slices.SortedFunc(slices.Values(all), func(a, b Series) int { return a.From.Compare(b.From) }) {
		request = appendField(request, 1, series.encode())
	}
	return request
}

func (s Series) encode() (message []byte) {
	labels := maps.Clone(s.Labels)
	labels["__name__"] = s.Name
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		message = appendField(message, 1, appendField(appendField(nil, 1, []byte(name)), 2, []byte(labels[name])))
	}
	appendSample := func(at time.Time, bits uint64) {
		sample := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), bits)
		sample = protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(at.UnixMilli()))
		message = appendField(message, 2, sample)
	}
	end := s.To
	if end.IsZero() {
		end = time.Now()
	}
	for at := s.From; at.Before(end); at = at.Add(30 * time.Second) {
		appendSample(at, math.Float64bits(s.Value))
	}
	if !s.To.IsZero() {
		const staleMarker = 0x7ff0000000000002 // what Prometheus itself writes when a scrape lacks the series
		appendSample(s.To, staleMarker)
	}
	return message
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// uncompressedSnappy makes a Snappy block of one literal.
func uncompressedSnappy(data []byte) []byte {
	const longLiteral = 63 << 2
	block := append(binary.AppendUvarint(nil, uint64(len(data))), longLiteral)
	return append(binary.LittleEndian.AppendUint32(block, uint32(len(data)-1)), data...)
}
