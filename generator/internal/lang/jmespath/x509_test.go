package jmespath

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestX509Decode(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	otherKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := pkix.Name{CommonName: "shop.example"}
	template := &x509.Certificate{SerialNumber: big.NewInt(7), Subject: subject, DNSNames: []string{"www.shop.example"}}

	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key)
	require.NoError(t, err)
	notRSA, err := x509.CreateCertificate(rand.Reader, template, template, otherKey.Public(), otherKey)
	require.NoError(t, err)

	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	document, err := json.Marshal(map[string]string{
		"certificate": encode("CERTIFICATE", certificate),
		"request":     encode("CERTIFICATE REQUEST", request),
		"notRSA":      encode("CERTIFICATE", notRSA),
		"cut":         encode("CERTIFICATE", certificate[:40]),
	})
	require.NoError(t, err)
	check(t, string(document), []row{
		{"x509_decode(certificate).[SerialNumber, Subject.CommonName, DNSNames]", `[7, "shop.example", ["www.shop.example"]]`},
		{"x509_decode(certificate).PublicKey", `{"N": "` + key.N.String() + `", "E": 65537}`},
		{"x509_decode(request).[Subject.CommonName, PublicKey.E]", `["shop.example", 65537]`},
		{"x509_decode(notRSA)", fails},
		{"x509_decode(cut)", fails},
		{"x509_decode('')", fails},
	})
}
