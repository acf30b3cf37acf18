// `npm start` and `npx hookline` run us through a shell, which dies of a signal without passing it on.
if (/^(hookline|node \S+bootstrap\.js dev)\b[^&]*$/.test(process.env.npm_lifecycle_script ?? "")) {
  const shell = process.ppid;
  setInterval(() => process.ppid === shell || process.kill(process.pid, "SIGTERM"), 100).unref();
}
