package e2e

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// startWithLateOutcome returns a deploy that has made its changes and freed the lock, and whose outcome is still on its way.
func startWithLateOutcome(f *harness.Fixture) turnstile {
	f.T.Helper()
	var unlocked atomic.Bool
	opened := make(chan struct{})
	process := f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		switch describeRequest(r) {
		case "PATCH secrets":
			select {
			case <-opened:
			case <-f.T.Context().Done():
			}
		case "DELETE leases":
			defer unlocked.Store(true)
		}
		cluster.ServeHTTP(w, r)
	}).Start("deploy", "--wait=false")
	f.Eventually(func() error {
		if !unlocked.Load() {
			return errors.New("the run has not freed its lock")
		}
		return nil
	})
	return turnstile{Process: process, open: sync.OnceFunc(func() { close(opened) })}
}

func expectOutcomes(f *harness.Fixture, want ...string) {
	f.T.Helper()
	if got := shopOutcomes(f); !slices.Equal(got, want) {
		f.T.Errorf("the outcomes are %q, want %q", got, want)
	}
}

func TestTheNextRunWaitsForALateOutcome(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	first := startWithLateOutcome(f)
	next := f.Start("deploy")
	next.Await("Waiting for the outcome of revision 1")
	first.open()
	first.Wait().Exits(0)
	next.Wait().Exits(0)
	// Had it taken the first run for a killed one, it would have stored a revision of its own.
	expectOutcomes(f, "applied")
}

// The two runs plan the very same revision, unless a second ends between them.
func TestARunThatPlannedEarlierWaitsForALateOutcomeToo(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	next := startUntil(f, "leases", []string{"deploy"})
	first := startWithLateOutcome(f)
	next.open()
	next.Await("Waiting for the outcome of revision 1")
	first.open()
	first.Wait().Exits(0)
	next.Wait().Exits(0)
	expectOutcomes(f, "applied")
}

func TestAVeryLateOutcomeMissesALaterInstall(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	first := startWithLateOutcome(f)
	f.MustRun("delete", "--yes").Says("Waiting for the outcome of revision 1")
	f.MustRun("deploy")
	first.open()
	first.Wait().Exits(0)
	expectOutcomes(f, "ready")
}

func TestAVeryLateOutcomeDoesNotHideADelete(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	first := startWithLateOutcome(f)
	deletion := startUntil(f, "deployments", []string{"delete", "--yes"})
	first.open()
	first.Wait().Exits(0)
	expectOutcomes(f, "deleting")
	deletion.open()
	deletion.Wait().Exits(0)
}

func TestARefusedOutcomeIsReported(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if describeRequest(r) == "PATCH secrets" {
			harness.Refuse(w, http.StatusUnprocessableEntity, "labels are fixed here")
			return
		}
		cluster.ServeHTTP(w, r)
	}).Run("deploy", "--wait=false").Exits(1).Says("marking revision 1 as applied", "labels are fixed here")
}

func TestARunThatWaitedKeepsTheLockUntilItsOutcomeIsStored(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	var refused, stored atomic.Bool
	f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		switch request := describeRequest(r); {
		case request == "PATCH secrets" && !refused.Swap(true):
			harness.Refuse(w, http.StatusServiceUnavailable, "try again")
			return
		case request == "PATCH secrets":
			stored.Store(true)
		case request == "DELETE leases" && !stored.Load():
			t.Error("the lock was freed before the outcome was stored")
		}
		cluster.ServeHTTP(w, r)
	}).MustRun("deploy")
	expectNoLocks(f)
}

func TestNobodyWaitsForTheOutcomeOfAKilledRun(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	signalAfterWrite(f, 3, os.Kill, []string{"deploy"}).Exits(-1)
	expireLock(f)
	f.MustRun("deploy").Omits("Waiting for the outcome")
	expectOutcomes(f, "pending", "ready")
}
