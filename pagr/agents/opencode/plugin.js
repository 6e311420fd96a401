// Pagr's plugin for OpenCode. `pagr hook install opencode` writes this file, and undoes any edit.
// It decides nothing: it tells Pagr's hook what happens, and does what the hook prints.
// With Pagr down or gone the hook prints nothing, and OpenCode works as it would without it.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"

const COMMAND = ""
const NOTICE_MS = 4000
const PARTING_MS = 2000
const UNASKED = "Not approved: Pagr holds this for the user, and could not ask. Nobody refused it."

// `answer` is what the hook printed, or undefined. It never fails.
// Only a hook that `asks` waits for a slow bridge.
function runHook(message, asks) {
  let child
  const answer = new Promise((resolve, reject) => {
    const input = JSON.stringify(message)
    const output = []
    const env = { ...process.env, PAGR_HOOK_ASKS: asks ? "1" : "0" }
    const options = { cwd: "/", env, stdio: ["pipe", "pipe", "ignore"] }
    child = spawn("/bin/sh", ["-c", `exec ${COMMAND}`], options)
    child.on("error", reject).on("close", () => resolve(Buffer.concat(output).toString()))
    child.stdout.on("data", (chunk) => output.push(chunk))
    child.stdin.on("error", () => {}).end(input)
  })
  return { answer: answer.then(JSON.parse).catch(() => undefined), stop: () => child?.kill() }
}

export const Pagr = async ({ client, directory }) => {
  const instance = randomUUID()
  const sessions = new Map()
  const calls = new Map() // Tool calls that have begun and not ended.
  const requests = new Map() // Open dialogs, and calls that the guard holds.
  const ownTools = new Set() // Built in, or from plugins. Any other is an MCP server's.
  let config
  let notes = Promise.resolve()
  let watch
  let isClosing = false

  const sessionOf = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id)
  const rootOf = (id) => (sessions.get(id)?.parent ? rootOf(sessions.get(id).parent) : id)
  const described = (call) =>
    call && { tool: call.tool, arguments: JSON.stringify(call.args ?? {}), servers: call.servers }
  const message = (event, id, fields) => ({ event, instance, directory, session: rootOf(id), ...fields })
  const ask = (...parts) => runHook(message(...parts), true)

  // Notes go one at a time, so they arrive in order. OpenCode never waits for one.
  function note(...parts) {
    const made = message(...parts)
    return (notes = notes.then(() => runHook(made, false).answer))
  }

  // Whether OpenCode took it. The public client has no way to give a reason, or to answer a question.
  async function post(url, body) {
    try {
      return (await client._client.post({ url, body })).response.ok
    } catch {
      return false
    }
  }

  function cover(call, answer) {
    if (call && answer.covers) call.allowed = { covers: answer.covers, as: described(call).arguments }
  }

  async function guard({ tool, sessionID, callID }, { args }) {
    const key = `${sessionID} ${callID}`
    const servers = ownTools.has(tool) ? [] : Object.keys(config?.mcp ?? {})
    // Of two calls with one id, nothing shows which a dialog is for.
    const call = { tool, args, servers, sessionID, asked: [], isAmbiguous: calls.has(key) }
    calls.set(key, call)
    const screened = await ask("screen", sessionID, { call: described(call) }).answer
    if (!screened?.hold) return
    if (call.hasEnded) throw new Error(UNASKED)
    const id = randomUUID()
    const hook = ask("hold", sessionID, { id, call: described(call) })
    requests.set(id, { sessionID, call, hook })
    call.asked.push(id)
    const toast = { title: "Waiting for you in Pagr", variant: "warning", duration: NOTICE_MS + 500 }
    const show = () => screened.notice && post("/tui/show-toast", { ...toast, message: screened.notice })
    const showing = setInterval(show, NOTICE_MS)
    show()
    const answer = await hook.answer
    clearInterval(showing)
    const isWanted = answer && requests.has(id)
    settle(id, isWanted ? "taken" : "dropped")
    if (!isWanted || answer.body?.reply !== "once") throw new Error(answer?.body?.message ?? UNASKED)
    cover(call, answer)
  }

  async function race(kind, { id, sessionID, tool, ...asked }) {
    const found = calls.get(`${sessionID} ${tool?.callID}`)
    const call = found?.isAmbiguous ? undefined : found
    const request = { kind, sessionID, call }
    requests.set(id, request)
    const url = `/${kind}/${encodeURIComponent(id)}/reply`
    if (call?.allowed?.covers.includes(asked.permission) && call.allowed.as === described(call).arguments) {
      return post(url, { reply: "once" }) // The person has just allowed this very call.
    }
    if (kind === "permission") call?.asked.push(id)
    request.hook = ask(kind, sessionID, { ...asked, id, call: described(call) })
    const answer = await request.hook.answer
    if (!answer?.body || !requests.has(id) || request.isReplied) return
    cover(call, answer) // Before the reply, since the call's next dialog follows at once.
    request.isTaken = post(url, answer.body)
  }

  // OpenCode does not say whose reply it was. It was Pagr's only if Pagr's own was accepted.
  function replied(id, how) {
    const request = requests.get(id)
    if (!request) return
    request.isReplied = true
    request.settling = Promise.resolve(request.isTaken).then((ours) => settle(id, ours ? "taken" : how))
  }

  // A reject goes on to reject the session's other dialogs, with events just like its own.
  function rejected({ requestID, sessionID }) {
    if (requests.get(requestID)?.isSwept) return replied(requestID, "swept")
    for (const other of requests.values()) {
      if (other.kind === "permission" && other.sessionID === sessionID) other.isSwept = true
    }
    replied(requestID, "refused")
  }

  function settle(id, how) {
    const request = requests.get(id)
    if (!requests.delete(id) || !request.hook) return
    note("settled", request.sessionID, { id, how }).then(request.hook.stop)
  }

  // No reply follows an abort.
  async function endCall(key, { status, error, metadata } = {}) {
    const call = calls.get(key)
    if (!calls.delete(key)) return
    call.hasEnded = true
    const open = [...requests].filter(([, request]) => request.call === call)
    const unanswered = open.filter(([, request]) => !request.isReplied)
    for (const [id] of unanswered) settle(id, "dropped")
    await Promise.all(open.map(([, request]) => request.settling))
    if (!status || unanswered.length || !call.asked.length) return
    const { exit, interrupted, background } = metadata ?? {}
    const ending = { status, error: error?.slice(0, 80), exit, interrupted, background }
    note("ran", call.sessionID, { ids: call.asked, call: described(call), ...ending })
  }

  function changed(id, isBusy) {
    const session = sessionOf(id)
    if (!isBusy) {
      for (const [key, call] of calls) if (call.sessionID === id) endCall(key)
      for (const [key, one] of requests) if (one.sessionID === id && !one.isReplied) settle(key, "dropped")
    }
    if (Boolean(session.isBusy) === isBusy) return
    session.isBusy = isBusy
    if (session.parent) return
    const { id: turn, error, finish, summary } = session.reply ?? {}
    const isClosingMessage = !error && !summary && finish && finish !== "tool-calls"
    session.turn = isBusy ? undefined : turn
    if (isBusy) {
      session.isUsed = true
      session.reply = session.words = undefined
      note("busy", id)
    } else note("idle", id, { turn, words: isClosingMessage ? session.words : undefined })
    if (!watch) keepWatch()
  }

  // One hook stays with the bridge. It brings the person's messages, and its end is OpenCode's.
  async function keepWatch(said) {
    const used = [...sessions].filter(([, session]) => session.isUsed).map(([id]) => id)
    watch = ask("watch", "", { sessions: used, said })
    const order = await watch.answer
    if (order && !isClosing) keepWatch(order.text && (await carryOn(order)))
    else watch = undefined
  }

  async function carryOn({ session: id, turn, text }) {
    const session = sessions.get(id)
    if (session?.turn !== turn) return "moved_on"
    session.turn = undefined
    // Without these, a session that was only planning would go on as the default agent.
    const { agent, model: { variant, ...model } = {} } = session.prompt ?? {}
    const body = { agent, model: model.modelID && model, variant, parts: [{ type: "text", text }] }
    return (await post(`/session/${encodeURIComponent(id)}/prompt_async`, body)) ? "sent" : "failed"
  }

  function hear({ type, properties: it }) {
    switch (type) {
      case "permission.asked":
        return race("permission", it)
      case "question.asked":
        return race("question", it)
      case "permission.replied":
        return it.reply === "reject" ? rejected(it) : replied(it.requestID, "allowed")
      case "question.replied":
        return replied(it.requestID, "allowed")
      case "question.rejected":
        return replied(it.requestID, "refused")
      case "session.status":
        return changed(it.sessionID, it.status.type !== "idle")
      case "session.created":
      case "session.updated":
        sessionOf(it.info.id).parent = it.info.parentID
        if (it.info.revert) sessionOf(it.info.id).turn = undefined
        return
      case "session.deleted":
        if (sessions.get(it.info.id)?.isUsed) note("deleted", it.info.id)
        return sessions.delete(it.info.id)
      case "message.updated": {
        const session = sessionOf(it.info.sessionID)
        if (it.info.role !== "assistant" || it.info.time.created < session.reply?.time.created) return
        if (it.info.id !== session.reply?.id) session.words = undefined
        return (session.reply = it.info)
      }
      case "message.part.updated": {
        const { type, sessionID, messageID, callID, state, text } = it.part
        const session = sessionOf(sessionID)
        if (type === "text" && text && messageID === session.reply?.id) session.words = text
        const hasEnded = type === "tool" && ["completed", "error"].includes(state.status)
        return hasEnded && endCall(`${sessionID} ${callID}`, state)
      }
    }
  }

  return {
    config: async (loaded) => void (config = loaded),
    "tool.definition": async ({ toolID }) => void ownTools.add(toolID),
    "tool.execute.before": guard,
    "chat.message": async ({ sessionID }, output) => {
      Object.assign(sessionOf(sessionID), { prompt: output?.message, turn: undefined })
    },
    event: async ({ event }) => {
      try {
        await hear(event)
      } catch {} // An event of an unknown shape leaves its dialog to the terminal.
    },
    dispose: async () => {
      isClosing = true
      await Promise.race([notes, new Promise((resolve) => setTimeout(resolve, PARTING_MS).unref())])
      for (const hook of [watch, ...[...requests.values()].map((one) => one.hook)]) hook?.stop()
    },
  }
}
