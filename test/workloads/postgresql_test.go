//go:build workloads && linux

package workloads

import (
	"strings"
	"testing"
)

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	s := newScenario(t, "postgresql/mlplat.yaml", postgresImage)
	s.storageClass(1)
	s.set("apps.db.storage.class=" + s.namespace)

	t.Log("The server takes its generated password and its file, and the job has run by the end of the deploy.")
	s.deploy()
	db := database{s, s.secret("db", "password")}
	requireText(t, database{s, "wrong"}.query("SELECT 1").stderr, "password authentication failed")
	db.require("SHOW max_connections", "17")
	db.require("INSERT INTO orders VALUES ('tea') RETURNING item", "tea")

	t.Log("A changed file restarts the server, which keeps its rows.")
	s.overlay("postgresql/update.yaml")
	s.deploy()
	db.require("SHOW max_connections", "23")
	db.require("SELECT item FROM orders", "tea")

	t.Log("It keeps them across stop and start, and the job has still run only once.")
	s.mlplat(0, "stop", "shop")
	s.awaitPods("db-", 0)
	s.mlplat(0, "start", "shop")
	db.require("SELECT item FROM orders", "tea")
	db.require("SELECT count(*) FROM migrations", "1")

	t.Log("The rows and the password outlive the release.")
	s.mlplat(0, "delete", "shop", "--yes")
	s.awaitPods("", 0)
	s.deploy()
	db.require("SELECT item FROM orders", "tea")
	db.require("SELECT count(*) FROM migrations", "2")
}

// database runs psql in the server's pod.
type database struct {
	s        *scenario
	password string
}

func (d database) query(sql string) result {
	d.s.t.Helper()
	return d.s.kubectl("exec", "db-0", "--", "env", "PGPASSWORD="+d.password,
		"psql", "--host=localhost", "--username=postgres", "--quiet", "--tuples-only", "--no-align", "--command="+sql)
}

func (d database) require(sql, want string) {
	d.s.t.Helper()
	if answer := d.query(sql); strings.TrimSpace(answer.stdout) != want {
		d.s.t.Fatalf("%s gave %q, want %q", sql, answer, want)
	}
}
