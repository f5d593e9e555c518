package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encrypted(data string) string {
	return "ENC[AES256_GCM,data:" + data + ",iv:aXY=,tag:dGFn,type:str]"
}

var (
	sealedValues = "  z: " + encrypted("AAA1") + "\n  name: " + encrypted("AAA2") + "\n"
	sealedWidget = "kind: Widget\nspec:\n" + sealedValues + "  list:\n  - z: " + encrypted("AAA3") + "\n    a: " + encrypted("AAA4") +
		"\nmetadata:\n  namespace: platform\n  name: source\napiVersion: example.com/v1\nextra: " + encrypted("AAA5") +
		"\nsops:\n  mac_only_encrypted: true\n  mac: " + encrypted("AAA6") + "\n"
	sealedSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: source, namespace: platform}\nstringData:\n" + sealedValues + "sops:\n  mac: " + encrypted("AAA6") + "\n"
)

func ciphertextOrder(text string) string {
	return strings.Join(regexp.MustCompile(`AAA\d`).FindAllString(text, -1), " ")
}

func TestASOPSCopyKeepsItsOrder(t *testing.T) {
	t.Parallel()
	for name, policy := range map[string]string{
		"clone":     clusterPolicy("Widget", "generate: {"+makeWidget+", clone: {namespace: platform, name: source}}"),
		"cloneList": clusterPolicy("Widget", "generate: {namespace: shop, cloneList: {namespace: platform, kinds: [example.com/v1/Widget]}}"),
		"CEL":       celPolicy(`expression: generator.Apply("shop", [object])`),
		"by parts": clusterPolicy("Widget", "generate: {"+makeWidget+
			", data: {sops: '{{request.object.sops}}', spec: '{{request.object.spec}}', extra: '{{request.object.extra}}'}}"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := ciphertextOrder(sealedWidget)
			inPackage := strings.Replace(sealedWidget, "metadata:\n", "metadata:\n  annotations: {config.kubernetes.io/path: a.yaml}\n", 1)
			for _, input := range []string{streamOf(policy, sealedWidget), resourceListOf(policy, inPackage)} {
				got := piped(t, input)
				assert.Equal(t, want+" "+want, ciphertextOrder(got.stdout), got.stderr)
				assert.NotContains(t, got.stdout+got.stderr, "MAC")
			}

			dir := folderWithDocuments(t, policy, sealedWidget)
			require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
			assert.Zero(t, pregenIn(t, dir, "render", "--check", ".").code)
			first, second, _ := strings.Cut(sealedValues, "\n")
			rewrite(t, dir, sealedValues, second+first+"\n")
			require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
			for name, text := range filesIn(t, dir) {
				assert.Equal(t, "AAA2 AAA1 AAA3 AAA4 AAA5 AAA6", ciphertextOrder(text), name)
			}
		})
	}
}

func TestCiphertextThatNothingCouldDecrypt(t *testing.T) {
	t.Parallel()
	const noBlock, wrongBlock = "would hold ciphertext without its sops: block", "would hold ciphertext that its sops: block cannot decrypt"
	for data, want := range map[string]string{
		"stringData: {a: '{{request.object.stringData.z}}'}":                                               "stringData.a " + noBlock,
		"stringData: {a: 'db://u:{{request.object.stringData.z}}@host'}":                                   "stringData.a " + noBlock,
		"data: {a: '{{request.object.data.z}}'}":                                                           "data.a " + noBlock,
		"spec: [{a: '" + encrypted("AAA9") + "'}]":                                                         "spec[0].a " + noBlock,
		"stringData: {a: '{{request.object.stringData.z}}'}, sops: '{{request.object.sops}}'":              "stringData.a " + wrongBlock,
		"stringData: {file: '{{to_string(request.object)}}'}":                                              "",
		"spec: {manifest: {sops: '{{request.object.sops}}', stringData: '{{request.object.stringData}}'}}": "",
		"stringData: {a: 'ENC[PKCS7,abc]'}":                                                                "",
	} {
		got := piped(t, streamOf(clusterPolicy("Secret", "generate: {apiVersion: v1, kind: Secret, name: made, namespace: shop, data: {"+data+"}}"), sealedSecret))
		assert.Equal(t, want != "", got.code == 1, got.stderr)
		assert.Contains(t, got.messages(), want)
	}
}

func TestACopyWhoseMACCoversMetadataDrawsANote(t *testing.T) {
	t.Parallel()
	got := piped(t, streamOf(sealedSecret, shopNamespace,
		clusterPolicy("Namespace", "generate: {apiVersion: v1, kind: Secret, name: made, namespace: shop, clone: {namespace: platform, name: source}}")), "--strict")
	assert.Zero(t, got.code)
	assert.Contains(t, got.stderr, "mac_only_encrypted")
}
