// Loads a plugin as OpenCode does. Arguments: the plugin's file, and the project's folder.
// In: {id, hook, args} calls one of its hooks, and {post, ok} answers one of its requests.
// Out: {returned, error} when a hook ends, and {post, url, body} for each request.
import { readFileSync } from "node:fs"
import { createInterface } from "node:readline"

const [file, directory] = process.argv.slice(2)
const say = (message) => console.log(JSON.stringify(message))
const posts = []
const post = (request) => new Promise((resolve) => say({ post: posts.push(resolve) - 1, ...request }))

const source = readFileSync(file).toString("base64")
const [plugin] = Object.values(await import(`data:text/javascript;base64,${source}`))
const hooks = await plugin({ client: { _client: { post } }, directory })

for await (const line of createInterface({ input: process.stdin })) {
  const { id, hook, args, post, ok } = JSON.parse(line)
  if (!hook) posts[post]({ response: { ok } })
  else {
    hooks[hook](...args).then(
      () => say({ returned: id, error: null }),
      (error) => say({ returned: id, error: error.message }),
    )
  }
}
