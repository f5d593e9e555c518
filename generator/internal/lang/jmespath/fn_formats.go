package jmespath

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/netip"
	"net/url"
	"path"

	"github.com/blang/semver/v4"
)

var formatFunctions = map[string]function{
	"parse_json":        fn1(aString, parseJSON),
	"parse_yaml":        fn1(aString, parseYAML),
	"x509_decode":       fn1(aString, decodeX509),
	"semver_compare":    fn2(aString, aString, inRange),
	"is_external_url":   fn1(parsedBy(url.Parse), isExternal),
	"path_canonicalize": total1(aString, func(text string) string { return path.Join(text) }),
	"image_normalize":   fn1(parsedBy(ParseImage), field("reference")),
}

func parseJSON(text string) (any, error) {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, err
	}
	return withinLimits(value)
}

func inRange(text, versions string) (bool, error) {
	includes, err := semver.ParseRange(versions)
	if err != nil {
		return false, err
	}
	version, _ := semver.Parse(text) // Kyverno takes a bad version for 0.0.0.
	return includes(version), nil
}

func isExternal(address *url.URL) (bool, error) {
	if address.Hostname() == "" {
		return false, errors.New("the URL has no host")
	}
	ip, err := netip.ParseAddr(address.Hostname())
	if err != nil {
		return false, errOffline // A name needs DNS.
	}
	ip = ip.Unmap()
	return !ip.IsLoopback() && !ip.IsPrivate(), nil
}

// decodeX509 gives the JSON form of Go's struct for a certificate or a request for one.
func decodeX509(text string) (any, error) {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil, errors.New("the string holds no PEM block")
	}
	var parsed any
	var publicKey *any
	if block.Type == "CERTIFICATE REQUEST" {
		request, err := x509.ParseCertificateRequest(block.Bytes)
		if err != nil {
			return nil, err
		}
		parsed, publicKey = request, &request.PublicKey
	} else {
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		parsed, publicKey = certificate, &certificate.PublicKey
	}
	key, ok := (*publicKey).(*rsa.PublicKey)
	if !ok {
		return nil, errors.New("the public key must be RSA")
	}
	*publicKey = map[string]any{"N": key.N.String(), "E": key.E}
	encoded, err := json.Marshal(parsed)
	if err != nil {
		return nil, err
	}
	return parseJSON(string(encoded))
}
