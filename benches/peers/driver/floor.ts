import fs from "node:fs";

// nginx takes at most 4 KB in one string, so the reply is assembled from a variable.
const PIECE = 2000;

/** The command for an nginx that answers every request with `bytes` bytes of JSON. */
export function floorCommand(directory: string, port: number, bytes: number) {
  const padding = bytes - '{"data":""}'.length;
  const reply = `{"data":"${"x".repeat(padding % PIECE)}${"$piece".repeat(Math.floor(padding / PIECE))}"}`;
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path nginx;`,
  );
  fs.writeFileSync(
    `${directory}/nginx.conf`,
    `
    daemon off;
    pid nginx.pid;
    worker_processes auto;
    events {}
    http {
      ${temporary.join(" ")}
      access_log off;
      keepalive_requests 1000000000;
      default_type application/json;
      map "" $piece { default ${"x".repeat(PIECE)}; }
      server {
        listen 127.0.0.1:${port} reuseport;
        return 200 '${reply}';
      }
    }`,
  );
  const nginx = fs.existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
  return [nginx, "-p", directory, "-c", "nginx.conf", "-e", "stderr"];
}
