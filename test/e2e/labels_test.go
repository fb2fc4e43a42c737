package e2e

import "testing"

func TestReadingAReleaseWithoutItsRecord(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web, replicas: 2}}`)
	viewer := f.As(f.NewUser().Bind(f.Namespace, "view"))
	viewer.Run("status").Exits(1).Says("no workload or Service", "its record cannot be read")

	f.Write("rendered.yaml", f.MustRun("render").Stdout)
	f.Kubectl("apply", "-f", "rendered.yaml").Exits(0)
	f.Kubectl("rollout", "status", "deployment/web").Exits(0)
	f.MustRun("status").Says("revision unknown", "has no record", "Ready", "2/2", "web."+f.Namespace+".svc:8080")
	f.MustRun("list").Says("shop", "Ready", "unknown")

	f.MustRun("deploy")
	viewer.MustRun("status").Says("You may not list the Secrets", "2/2").Omits("Newer defaults")
	viewer.MustRun("list").Says("shop", "Ready", "found by the labels")
	viewer.MustRun("logs", "shop", "web").Says("[web-", "goes by the labels")
	var report map[string]any
	viewer.MustRun("status", "-o", "json").JSON(&report)
	if report["revision"] != nil || report["drift"] != nil || report["caveat"] == nil || report["phase"] != "Ready" {
		t.Errorf("the report is %v", report)
	}

	f.Kubectl("delete", "service/web").Exits(0)
	f.MustRun("status").Says("Failed", "web: Service/web is missing")
	f.MustRun("list").Says("Failed")

	f.Kubectl("patch", "secret/mlplat.shop.v1", "-p", `{"stringData": {"revision.json.gz": "junk"}}`).Exits(0)
	f.Run("status").Exits(1).Says("is damaged", "2/2")
	f.MustRun("logs", "shop").Says("[web-", "cannot be opened")
}

func TestAViewerSeesAFailedJobAndARenamedService(t *testing.T) {
	f := setup(t)
	f.Stack(`
		jobs:
		  migrate: {image: "migrate:1"}
		apps:
		  db: {image: "db:1", storage: {mountPath: /data}, service: {name: postgres}}`)
	viewer := f.As(f.NewUser().Bind(f.Namespace, "view"))
	f.MustRun("deploy")
	viewer.MustRun("status").Says("migrate", "postgres."+f.Namespace+".svc").Omits("Deploying", "Failed", "db-headless")

	f.Run("deploy", "--set", "jobs.migrate.image=migrate:crash").Exits(4)
	viewer.MustRun("status").Says("Failed", "migrate: ")
	viewer.MustRun("list").Says("Failed")
	viewer.MustRun("logs", "shop", "migrate").Says("[migrate-")
}
