// Written by interlock. It hands OpenCode's events to interlock, which does all the judging.
import { execFile } from "node:child_process";

const COMMAND = "set payload; set sh \\'; gate() { interlock=$(command -v interlock || git -C \"${CLAUDE_PROJECT_DIR:-.}\" config interlock.program || echo ~/.local/bin/interlock); [ -x \"$interlock\" ] && exec \"$interlock\" hook opencode --from plugin; echo \"$1\"; }; : '; function gate { $interlock = & { \"interlock\"; try { git config interlock.program } catch {}; \"$Home/.local/bin/interlock\" } | ForEach-Object { Get-Command $PSItem -Type Application -ErrorAction Ignore } | Select-Object -First 1; if (!$interlock) { $args[0]; exit 0 }; if ($payload) { $payload | & $interlock hook opencode --from plugin } else { & $interlock hook opencode --from plugin }; exit $LASTEXITCODE }; set powershell \\' \\'; gate '{\"systemMessage\": \"The interlock plugin is on, but the program is not installed here, so nothing is being checked. Install it from its git URL or a checkout.\"}'";
const [SHELL, ...FLAGS] =
  process.platform === "win32" ? ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command"] : ["sh", "-c"];

export const Interlock = async ({ client, directory }) => {
  const parents = new Map(); // a subagent has a session of its own, and works in its parent's turn
  const contracts = new Map();
  const warnings = new Map();
  let stopping;

  const rootOf = async (id) => {
    if (!id) return id;
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data?.parentID);
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  };

  const tell = (message) => {
    if (process.argv.includes("run")) console.error(message); // which would garble the full-screen interface
    client.tui?.showToast({ body: { message, variant: "warning" } })?.catch?.(() => {});
  };

  const ask = async (event, id, fields = {}) => {
    const session = await rootOf(id);
    return new Promise((resolve) => {
      const child = execFile(SHELL, [...FLAGS, COMMAND], { cwd: directory }, (error, stdout, stderr) => {
        let reply;
        try {
          if (error) throw new Error(stderr || error.message);
          reply = JSON.parse(stdout.trim() || "{}");
        } catch (fault) {
          const message = `interlock could not check this: ${fault.message}`;
          reply = { deny: message, context: message, notice: message };
        }
        if (reply.notice ?? reply.systemMessage) tell(reply.notice ?? reply.systemMessage);
        resolve(reply);
      });
      child.stdin.on("error", () => {}); // the program may be missing, and then nothing reads its input
      child.stdin.end(JSON.stringify({ event, session, cwd: directory, ...fields }));
    });
  };

  return {
    event: async ({ event: { type, properties } }) => {
      if (type === "session.idle" && !parents.get(properties.sessionID)) stopping = ask(type, properties.sessionID);
    },
    dispose: () => stopping, // `opencode run` exits as soon as it is idle, and waits for no event's handler
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const root = await rootOf(sessionID);
      if (!contracts.has(root)) contracts.set(root, ask("session.start", root));
      const { context } = await contracts.get(root);
      if (context) system.push(context);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if ((await rootOf(sessionID)) !== sessionID || !typed.length) return;
      const { context } = await ask("chat.message", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      if (context) typed.at(-1).text += `\n\n${context}`;
    },
    "tool.execute.before": async (input, output) => {
      const { deny, context } = await ask("tool.execute.before", input.sessionID, { input, output });
      if (deny) throw new Error(deny);
      if (context) warnings.set(input.callID, context);
    },
    "tool.execute.after": async (input, output) => {
      const { context } = await ask("tool.execute.after", input.sessionID, { input });
      for (const text of [warnings.get(input.callID), context]) {
        if (text) output.output = `${output.output ?? ""}\n\n${text}`;
      }
      warnings.delete(input.callID);
    },
  };
};
