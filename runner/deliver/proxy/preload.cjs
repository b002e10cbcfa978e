// hush loads this into Node programs, many of which ignore the proxy variables.
// It sends their HTTP connections to a secret's hosts through the run's proxy.
// hush appends the proxy's address and the routes.
"use strict";
const net = require("net");
const routes = [];

// undici, which is behind fetch, announces a connection just before it opens it.
let fetching = false;
try {
  const channel = require("diagnostics_channel").channel("undici:client:beforeConnect");
  channel.subscribe(() => {
    fetching = true;
    process.nextTick(() => (fetching = false));
  });
  routes.channel = channel; // an unreferenced channel is collected
} catch (_) {} // this Node is older than fetch

// A database on the same host must not be routed.
function speaksHTTP(options) {
  const offered = Array.isArray(options.ALPNProtocols) ? options.ALPNProtocols : [];
  return fetching || options._agentKey || options.headers || offered.includes("http/1.1") || offered.includes("h2");
}

function routed(host, port) {
  return routes.some(
    (route) => (route[0][0] === "*" ? host.endsWith(route[0].slice(1)) : host === route[0]) && (!route[1] || route[1] === port),
  );
}

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [options, listener] = Array.isArray(args[0]) ? args[0] : args;
  const http = options && speaksHTTP(options);
  fetching = false;
  if (!http || !options.port || options.path || options.hushRouted) return connect.apply(this, args);
  const host = String(options.host || "localhost").toLowerCase().replace(/\.$/, "");
  const port = String(options.port);
  const toProxy = host === "127.0.0.1" && port === String(proxy.port);
  if (toProxy || !routed(host, port) || !(this.encrypted || /^(localhost|::1|127\.[\d.]+)$/.test(host))) return connect.apply(this, args);

  // Written to the descriptor, so that it goes below TLS and before anything else.
  const address = (net.isIPv6(host) ? `[${host}]` : host) + ":" + port;
  const head = `CONNECT ${address} HTTP/1.1\r\nHost: ${address}\r\nProxy-Authorization: Basic ${proxy.login}\r\nHush-No-Reply: 1\r\n\r\n`;
  this.prependOnceListener("connect", () => {
    try {
      require("fs").writeSync(this._handle.fd, head);
    } catch (error) {
      this.destroy(error);
    }
  });
  const redirected = Object.assign({}, options, { host: "127.0.0.1", port: proxy.port, localAddress: undefined, hushRouted: true });
  return connect.call(this, redirected, listener);
};
