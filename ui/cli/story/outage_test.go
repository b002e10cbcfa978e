package story

import (
	"net"
	"os"
	"testing"

	db "hush/runner/deliver/database/databasetest"
	"hush/runner/deliver/delivertest"
	"hush/ui/hushtest"
)

func TestAServerThatIsDownLooksDown(t *testing.T) {
	t.Parallel()
	starting, _ := db.Mock(t, func(net.Conn) {}) // as a container's published port
	for _, address := range []string{"127.0.0.1:" + delivertest.FreePort(t), starting} {
		w := hushtest.New(t).With("PATH=" + db.Fenced(t, "mariadb-admin", "mariadb", "redis-cli", "psql") + ":" + os.Getenv("PATH"))
		login := "://app:" + db.Password + "@" + address
		w.Stdin("MYSQL_URL=mysql"+login+"/shop\nREDIS_URL=redis"+login+"\nPOSTGRES_URL=postgres"+login+"/shop\n").Must("import", "-")
		for _, c := range []struct {
			command string
			exit    int
			want    string
		}{
			{"mariadb-admin ping", 1, "cannot reach MySQL"},
			{"mariadb -e 'select 1'", 1, "1053 (08S01): hush: cannot reach MySQL"},
			{"redis-cli ping", 1, "LOADING hush: cannot reach Redis"},
			{"psql -Xc 'select 1'", 2, "hush: cannot reach PostgreSQL"},
		} {
			gets(t, w.Run("run", "--stand-ins", "--", "sh", "-c", c.command), c.exit, c.want, "check that the server is running")
		}
	}
}
