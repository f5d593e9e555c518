//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// patience bounds every wait. It is far more than any takes, so that a busy machine does not fail a test.
const patience = 3 * time.Minute

// A controlPlane is etcd, an API server and the workload controllers, on loopback.
type controlPlane struct {
	dir, url, token string
	servers         []*server
}

type server struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func (c *controlPlane) kubeconfig() string  { return filepath.Join(c.dir, "kubeconfig") }
func (c *controlPlane) certificate() string { return filepath.Join(c.dir, "certs", "apiserver.crt") }

// startControlPlane returns once the API server is ready. If it fails, nothing is left running.
func startControlPlane(dir string) (_ *controlPlane, err error) {
	ports, err := freePorts(3)
	if err != nil {
		return nil, err
	}
	c := &controlPlane{dir: dir, url: "https://127.0.0.1:" + ports[2], token: rand.Text()}
	defer func() {
		if err != nil {
			c.stop()
		}
	}()
	if err := c.writeCredentials(); err != nil {
		return nil, err
	}

	etcd, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	if err := c.start("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer); err != nil {
		return nil, err
	}
	if err := c.start("kube-apiserver", "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2], "--cert-dir=certs",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-account-issuer=https://localhost",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"); err != nil {
		return nil, err
	}
	if err := c.awaitReady(); err != nil {
		return nil, err
	}
	if err := c.start("kube-controller-manager", "--kubeconfig="+c.kubeconfig(), "--secure-port=0", "--leader-elect=false",
		"--kube-api-qps=200", "--kube-api-burst=400",
		"--controllers=job,deployment,replicaset,garbagecollector,namespace,serviceaccount"); err != nil {
		return nil, err
	}
	return c, nil
}

func freePorts(n int) ([]string, error) {
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Held until the last is chosen, so that they differ.
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func (c *controlPlane) writeCredentials() error {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	keyText := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	kubeconfig := fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: e2e
contexts: [{name: e2e, context: {cluster: e2e, user: e2e}}]
clusters: [{name: e2e, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: e2e, user: {token: %q}}]
`, c.url, c.certificate(), c.token)
	return errors.Join(
		os.MkdirAll(c.dir, 0o700),
		os.WriteFile(filepath.Join(c.dir, "accounts.key"), keyText, 0o600),
		os.WriteFile(filepath.Join(c.dir, "tokens.csv"), []byte(c.token+",admin,admin,system:masters\n"), 0o600),
		os.WriteFile(c.kubeconfig(), []byte(kubeconfig), 0o600),
	)
}

func (c *controlPlane) start(name string, args ...string) error {
	s := &server{cmd: command(c.dir, name, args...), log: filepath.Join(c.dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(s.log)
	if err != nil {
		return err
	}
	defer log.Close()
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return err
	}
	c.servers = append(c.servers, s)
	go func() {
		_ = s.cmd.Wait() // Any exit before stop is a failure, which alive reports.
		close(s.exited)
	}()
	return nil
}

// alive returns the end of the log of a server that has exited.
func (c *controlPlane) alive() error {
	for _, s := range c.servers {
		select {
		case <-s.exited:
			log, err := os.ReadFile(s.log)
			return errors.Join(fmt.Errorf("%s exited:\n%s", s.cmd.Args[0], log[max(0, len(log)-2000):]), err)
		default:
		}
	}
	return nil
}

func (c *controlPlane) awaitReady() error {
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if err := c.alive(); err != nil {
			return err
		}
		api, err := c.client()
		if err == nil {
			err = api.get("/readyz", nil)
		}
		if err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// stop kills the servers, as their data is thrown away, and waits until they are gone.
func (c *controlPlane) stop() {
	for _, s := range slices.Backward(c.servers) {
		_ = s.cmd.Process.Kill() // It may have exited already.
		<-s.exited
	}
}
