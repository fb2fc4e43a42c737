package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// NewFixtureIn is NewFixture for a test that cannot choose its namespace, because recorded objects name it.
// It waits for any other test process that has that namespace.
func (s *Suite) NewFixtureIn(t testing.TB, namespace string) *Fixture {
	t.Helper()
	f := &Fixture{Suite: s, T: t, Dir: t.TempDir(), Home: t.TempDir(), Namespace: namespace}
	var lock *os.File
	f.Eventually(func() (err error) {
		lock, err = sandbox.TryLock(filepath.Join(s.Cluster.Dir, "namespace-"+namespace+".lock"))
		return err
	})
	t.Cleanup(func() { f.logCleanUp(lock.Close()) })
	t.Cleanup(f.cleanUp)
	f.Eventually(func() error {
		err := s.Client.CoreV1().Namespaces().Delete(t.Context(), namespace, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(fmt.Errorf("namespace %s of an earlier run is still there", namespace), err)
	})
	f.namespaces = append(f.namespaces, namespace)
	f.createNamespace(namespace)
	f.Runner = Runner{fixture: f, user: f.newUser("admin", sandbox.AdminGroup), dir: f.Dir}
	return f
}

// RunProgram runs another build of the plugin to its end.
func (r Runner) RunProgram(program string, args ...string) *Result {
	r.fixture.T.Helper()
	return r.newProcess(program, args).start().Wait()
}
