// Written by hush setup, which overwrites it. It passes opencode's events to `hush hook`.
import { execFile } from "node:child_process"

const [program, ...args] = COMMAND

export const Hush = async ({ client, directory }) => {
  // Without hush, opencode goes on as if there were no plugin.
  const ask = async (session_id, event) => {
    const reply = await new Promise((resolve) => {
      const child = execFile(program, args, { cwd: directory, maxBuffer: 1 << 28, timeout: 30000 }, (_, stdout) => resolve(stdout))
      child.stdin.on("error", () => {}).end(JSON.stringify({ session_id, cwd: directory, ...event }))
    }).then(JSON.parse).catch(() => ({}))
    if (reply.systemMessage) client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning" } }).catch(() => {})
    return { ...reply, ...reply.hookSpecificOutput }
  }
  const mask = async (session, result) => (await ask(session, { tool_response: result })).updatedToolOutput ?? result

  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reply = await ask(sessionID, { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    "tool.execute.after": async ({ sessionID }, result) => {
      if (result) Object.assign(result, await mask(sessionID, result))
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      for (const part of parts.filter((part) => part.type === "text")) {
        if (part.synthetic) {
          part.text = await mask(sessionID, part.text) // an attached file
          continue
        }
        const reply = await ask(sessionID, { prompt: part.text })
        if (reply.decision === "block") part.text = "Tell the person this, and do nothing else: " + reply.reason
      }
    },
  }
}
