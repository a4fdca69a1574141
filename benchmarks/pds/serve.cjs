// Starts a PLC directory and a PDS on loopback. Arguments: the npm folder and the directory's port.
const { createRequire } = require("node:module");

const load = createRequire(`${process.argv[2]}/`);
const { PlcServer, Database } = load("@did-plc/server");
const { PDS, readEnv, envToCfg, envToSecrets } = load("@atproto/pds");

// Both would listen on every interface.
function startOnLoopback(server) {
  const listen = server.app.listen.bind(server.app);
  server.app.listen = (port) => listen(port, "127.0.0.1");
  return server.start();
}

async function main() {
  await startOnLoopback(PlcServer.create({ db: Database.mock(), port: Number(process.argv[3]) }));
  const env = readEnv();
  await startOnLoopback(await PDS.create(envToCfg(env), envToSecrets(env)));
  console.log("ready");
}

main();
