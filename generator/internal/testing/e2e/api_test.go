//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An apiClient watches the cluster for the tests. What is under test goes through kpt and kubectl.
type apiClient struct {
	url, token string
	http       *http.Client
}

func (c *controlPlane) client() (*apiClient, error) {
	certificate, err := os.ReadFile(c.certificate())
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	return &apiClient{c.url, c.token, &http.Client{Transport: transport, Timeout: patience}}, nil
}

// send takes a merge patch, if it has a body.
func (a *apiClient) send(method, path, body string, into any) error {
	request, err := http.NewRequest(method, a.url+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/merge-patch+json")
	response, err := a.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	case into == nil:
		return nil
	}
	return json.Unmarshal(answer, into)
}

func (a *apiClient) get(path string, into any) error { return a.send(http.MethodGet, path, "", into) }

func (a *apiClient) list(path string) (objects, error) {
	var list unstructured.UnstructuredList
	err := a.get(path, &list)
	all := make(objects, len(list.Items))
	for i := range list.Items {
		all[i] = &list.Items[i]
	}
	return all, err
}

// endlessImage is the one image whose Job never finishes.
const endlessImage = "example.com/endless:v1"

// standInForKubelet reports a Job's pods as done and other pods as ready, so that appliers stop waiting for them.
func (a *apiClient) standInForKubelet(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		// Whatever fails is tried again in the next round; a lasting failure times a test out.
		pods, _ := a.list("/api/v1/pods?fieldSelector=status.phase=Pending")
		for _, pod := range pods {
			status := `{"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}`
			if field(pod, "spec", "restartPolicy") == "Never" && field(pod, "spec", "containers", 0, "image") != endlessImage {
				status = `{"status": {"phase": "Succeeded"}}`
			}
			_ = a.send(http.MethodPatch, "/api/v1/namespaces/"+pod.GetNamespace()+"/pods/"+pod.GetName()+"/status", status, nil)
		}
	}
}
