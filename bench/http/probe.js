// Loaded into each server that is measured, so that it can be asked what it has used.
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  process.send({ cpuUs: user + system, memoryBytes: process.memoryUsage.rss() });
});
process.on("disconnect", () => process.exit());
