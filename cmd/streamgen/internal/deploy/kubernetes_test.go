package deploy

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// The server validates the objects as it would in a cluster. There is no node, so no pod runs.
func TestAPIServerAcceptsTheManifest(t *testing.T) {
	need(t, "etcd", "kube-apiserver")
	post := startAPIServer(t)
	// Creating a StatefulSet whose pods would break this standard draws a warning.
	const namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: jobs, labels: {pod-security.kubernetes.io/warn: restricted}}}`
	eventually(t, func() error { return post("/api/v1/namespaces", namespace) })
	for job := range names {
		service, set, _ := strings.Cut(render(t, job, "statefulset.yaml"), "---\n")
		eventually(t, func() error { return post("/api/v1/namespaces/jobs/services", service) })
		must(t, post("/apis/apps/v1/namespaces/jobs/statefulsets", set))
	}
	for job := range names {
		_, deployment, _ := strings.Cut(renderCluster(t, job, secured, "deployment.yaml"), "---\n")
		must(t, post("/apis/apps/v1/namespaces/jobs/deployments", deployment))
	}
	must(t, post("/apis/autoscaling/v2/namespaces/jobs/horizontalpodautoscalers", autoscalerOf(t, scaledObject(t, secured))))
	_, set, _ := strings.Cut(render(t, "control", "statefulset.yaml"), "---\n")
	for right, wrong := range map[string]string{"fsGroup:": "fsgroup:", "Escalation: false": "Escalation: true"} {
		if post("/apis/apps/v1/namespaces/jobs/statefulsets", strings.Replace(set, right, wrong, 1)) == nil {
			t.Errorf("the server also accepts %s, so this test proves little", wrong)
		}
	}
}

// autoscalerOf returns the parts of a ScaledObject that KEDA hands to Kubernetes.
func autoscalerOf(t *testing.T, s scaling) string {
	t.Helper()
	text, err := yaml.Marshal(map[string]any{
		"scaleTargetRef": map[string]string{"apiVersion": "apps/v1", "kind": "Deployment", "name": s.Target.Name},
		"minReplicas":    s.Min, "maxReplicas": s.Max, "behavior": s.Advanced["horizontalPodAutoscalerConfig"]["behavior"],
	})
	must(t, err)
	return "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: lag}\nspec:\n  " + strings.ReplaceAll(string(text), "\n", "\n  ")
}

// startAPIServer returns a function that creates an object, and takes a warning for an error.
func startAPIServer(t *testing.T) func(path, object string) error {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	etcd, peer, address := "http://"+freeAddress(t), "http://"+freeAddress(t), freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	start(t, "etcd", "--log-level=error", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	key := write(t, dir, "accounts.key", signingKey(t))
	start(t, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir="+dir, "--bind-address="+host, "--secure-port="+port,
		"--advertise-address="+host, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=test", "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--token-auth-file="+write(t, dir, "tokens.csv", token+",test,1,system:masters\n"))
	roots := x509.NewCertPool()
	eventually(t, func() error {
		certificate, err := os.ReadFile(filepath.Join(dir, "apiserver.crt"))
		if !roots.AppendCertsFromPEM(certificate) {
			return fmt.Errorf("no certificate: %w", err)
		}
		return nil
	})
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return func(path, object string) error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+address+path+"?fieldValidation=Strict", strings.NewReader(object))
		must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/yaml"}}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if warning := response.Header.Get("Warning"); response.StatusCode != http.StatusCreated || warning != "" {
			return fmt.Errorf("%s: %s %s\n%s", path, response.Status, warning, body)
		}
		return err
	}
}

func signingKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}
